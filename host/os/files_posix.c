#include "host/os/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <iconv.h>
#include <limits.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file on its way to TARGET is named TARGET.PROCESS_ID followed by this suffix. */
#define TEMPORARY_SUFFIX ".warpgauge-tmp"
/* Linux follows no longer chain of symbolic links. */
enum { MAX_LINKS = 40 };

static bool same_inode(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool cannot(const char *action, const char *path, Error *error) {
    return set_error(error, "cannot %s %s: %s", action, path, strerror(errno));
}

/* Stops after the first block that passes `limit`. */
static char *read_stream(FILE *stream, size_t limit, size_t *size) {
    char *bytes = NULL;
    *size = 0;
    for (size_t capacity = 1 << 16;; capacity *= 2) {
        bytes = must_allocate(realloc(bytes, capacity + 2));
        *size += fread(bytes + *size, 1, capacity + 1 - *size, stream);
        bytes[*size] = '\0';
        if (*size <= capacity || *size > limit)
            return bytes;
    }
}

char *file_read(const char *path, size_t limit, size_t *size, Error *error) {
    FILE *stream = text_equal(path, "-") ? stdin : fopen(path, "rb");
    if (!stream) {
        cannot("read", path, error);
        return NULL;
    }
    char *bytes = read_stream(stream, limit, size);
    bool ok = !ferror(stream) || cannot("read", path, error);
    if (ok && *size > limit)
        ok = set_error(error, "%s: larger than the limit of %zu MiB", path, limit >> 20);
    if (stream != stdin)
        fclose(stream);
    if (!ok)
        free(bytes);
    return ok ? bytes : NULL;
}

char *file_read_small(Arena *arena, const char *path) {
    size_t size = 0;
    Error ignored;
    char *bytes = file_read(path, 1 << 20, &size, &ignored);
    char *text = arena_text(arena, bytes ? bytes : "");
    free(bytes);
    return text;
}

char *utf16_to_utf8(const char *bytes, size_t *size, Error *error) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) {
        set_error(error, "the file is UTF-16, which this system's iconv cannot read; save it as UTF-8");
        return NULL;
    }
    size_t unread = *size, room = 2 * *size;
    char *text = must_allocate(calloc(room + 1, 1)), *in = (char *)bytes, *out = text;
    bool ok = iconv(converter, &in, &unread, &out, &room) != (size_t)-1 ||
              set_error(error, "the file is UTF-16 that is %s at byte %zu; save it again, as UTF-8",
                        errno == EINVAL ? "truncated" : "malformed", *size - unread);
    iconv_close(converter);
    *size = (size_t)(out - text);
    if (!ok)
        free(text);
    return ok ? text : NULL;
}

/* A descriptor of -1 fails, with the errno of the call that gave it. */
static bool write_and_close(int descriptor, const char *bytes, size_t size, bool on_disk) {
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!stream)
        return false;
    bool ok =
        fwrite(bytes, 1, size, stream) == size && fflush(stream) == 0 && (!on_disk || fsync(descriptor) == 0);
    return fclose(stream) == 0 && ok;
}

/* Returns the descriptor of standard output or error if the path is a link to it, as /dev/stdout is, or -1.
 * The shell may have opened a file there for appending, which must not be replaced. */
static int standard_stream(const char *path) {
    struct stat link, target, opened;
    if (text_equal(path, "-"))
        return STDOUT_FILENO;
    if (lstat(path, &link) != 0 || !S_ISLNK(link.st_mode) || stat(path, &target) != 0)
        return -1;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fstat(descriptor, &opened) == 0 && same_inode(&opened, &target))
            return descriptor;
    return -1;
}

const char *path_folder(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    return arena_format(arena, "%.*s", slash ? (int)(slash + 1 - path) : 0, path);
}

bool folder_enter(const char *path, Error *error) {
    return chdir(path) == 0 || cannot("enter", path, error);
}

bool file_is_stream(const char *path) {
    struct stat status;
    return standard_stream(path) >= 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

/* Returns the name at which a chain of symbolic links ends, or NULL with errno set. Unlike realpath, it does
 * not need a file to be there. */
static const char *link_target(Arena *arena, const char *path) {
    for (int links = 0; links < MAX_LINKS; links++) {
        char next[PATH_MAX];
        ssize_t length = readlink(path, next, sizeof next);
        if (length < 0)
            return errno == EINVAL || errno == ENOENT ? path : NULL;
        path =
            arena_format(arena, "%s%.*s", next[0] == '/' ? "" : path_folder(arena, path), (int)length, next);
    }
    errno = ELOOP;
    return NULL;
}

/* Removes the temporary files that killed processes left for `target`. */
static void remove_stale_temporaries(Arena *arena, const char *target) {
    const char *slash = strrchr(target, '/');
    const char *folder = slash ? arena_format(arena, "%.*s", (int)(slash + 1 - target), target) : ".";
    const char *prefix = arena_format(arena, "%s/%s.", folder, slash ? slash + 1 : target);
    FOR_EACH (const char, path, folder_paths(arena, folder, TEMPORARY_SUFFIX)) {
        char *rest = NULL;
        long owner = text_starts_with(path, prefix) ? strtol(path + strlen(prefix), &rest, 10) : 0;
        if (owner > 0 && text_equal(rest, TEMPORARY_SUFFIX) && kill((pid_t)owner, 0) != 0 && errno == ESRCH)
            unlink(path);
    }
}

/* Writes a temporary file and, if `replace` is set, puts it in the place of `path`. It lies beside its
 * target, because a rename cannot cross file systems. */
static bool write_beside(Arena *arena, const char *path, const char *bytes, size_t size, bool replace,
                         Error *error) {
    const char *target = link_target(arena, path);
    if (!target)
        return cannot("write", path, error);
    if (target != path)
        path = arena_format(arena, "%s, a link to %s", path, target);
    struct stat status;
    bool exists = stat(target, &status) == 0;
    if (exists ? S_ISDIR(status.st_mode) : !*path)
        return set_error(error, "cannot write %s: %s", path, strerror(exists ? EISDIR : ENOENT));
    if (exists && access(target, W_OK) != 0)
        return cannot("write", path, error);
    const char *temporary = arena_format(arena, "%s.%ld" TEMPORARY_SUFFIX, target, (long)getpid());
    unlink(temporary); /* A killed process with this id may have left one. */
    int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL, exists ? status.st_mode & 0777 : 0666);
    bool ok =
        (write_and_close(descriptor, bytes, size, true) && (!replace || rename(temporary, target) == 0)) ||
        cannot("write", path, error);
    unlink(temporary);
    if (!replace)
        remove_stale_temporaries(arena, target);
    return ok;
}

bool file_write(const char *path, const char *bytes, size_t size, Error *error) {
    int standard = standard_stream(path);
    if (standard >= 0)
        return (fflush(stdout) == 0 && write_and_close(dup(standard), bytes, size, false)) ||
               cannot("write", text_equal(path, "-") ? "standard output" : path, error);
    if (file_is_stream(path))
        return write_and_close(open(path, O_WRONLY), bytes, size, false) || cannot("write", path, error);
    Arena *arena = arena_new();
    bool ok = write_beside(arena, path, bytes, size, true, error);
    arena_free(arena);
    return ok;
}

bool file_check_writable(const char *path, Error *error) {
    if (file_is_stream(path))
        return standard_stream(path) >= 0 || access(path, W_OK) == 0 || cannot("write", path, error);
    Arena *arena = arena_new();
    bool ok = write_beside(arena, path, "\n", 1, false, error);
    arena_free(arena);
    return ok;
}

char *file_head(Arena *arena, const char *path, size_t size) {
    struct stat status;
    FILE *stream = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (!stream)
        return NULL;
    size = smaller_size(size, (size_t)status.st_size);
    char *head = ARENA_ARRAY(arena, char, size + 1);
    for (size_t i = fread(head, 1, size, stream); i-- > 0;)
        if (!head[i])
            head[i] = ' ';
    fclose(stream);
    return head;
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool file_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

void file_remove(const char *path) {
    unlink(path);
}

Texts folder_paths(Arena *arena, const char *folder, const char *suffix) {
    Texts paths = {0};
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (!text_equal(name, ".") && !text_equal(name, "..") && text_ends_with(name, suffix))
            texts_add(arena, &paths, "%s/%s", folder, name);
        free(entries[i]);
    }
    free((void *)entries);
    return paths;
}

bool file_is_terminal(FILE *stream) {
    return isatty(fileno(stream)) && !text_equal(getenv("TERM"), "dumb");
}

bool file_same(const char *first, const char *second) {
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && same_inode(&a, &b);
}

bool file_takes_colour(FILE *stream) {
    return file_is_terminal(stream) && !text_or(getenv("NO_COLOR"), NULL);
}

const char *file_claim_new(Arena *arena, const char *stem, const char *extension, Error *error) {
    for (unsigned number = 1;; number++) {
        const char *path = number == 1 ? arena_format(arena, "%s.%s", stem, extension)
                                       : arena_format(arena, "%s-%u.%s", stem, number, extension);
        int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL, 0666);
        if (descriptor >= 0) {
            close(descriptor);
            return path;
        }
        if (errno != EEXIST) {
            cannot("write", path, error);
            return NULL;
        }
    }
}

FILE *text_stream_open(TextStream *stream) {
    return stream->file = must_allocate(open_memstream(&stream->text, &stream->size));
}

char *text_stream_close(Arena *arena, TextStream *stream) {
    char *written = must_allocate(fclose(stream->file) == 0 ? stream->text : NULL);
    char *text = arena_text(arena, written);
    free(written);
    return text;
}

bool wildcard_matches(const char *pattern, const char *text) {
    return fnmatch(pattern, text, 0) == 0;
}
