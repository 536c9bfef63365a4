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

bool file_is_stream(const char *path) {
    struct stat status;
    return text_equal(path, "-") ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

/* Removes the temporary files that killed processes left for `target`. */
static void remove_stale_temporaries(const char *target) {
    Arena *arena = arena_new();
    const char *slash = strrchr(target, '/');
    const char *folder = slash ? arena_format(arena, "%.*s", (int)(slash + 1 - target), target) : ".";
    const char *prefix = arena_format(arena, "%s/%s.", folder, slash ? slash + 1 : target);
    FOR_EACH (const char, path, folder_paths(arena, folder, TEMPORARY_SUFFIX)) {
        char *rest = NULL;
        long owner = text_starts_with(path, prefix) ? strtol(path + strlen(prefix), &rest, 10) : 0;
        if (owner > 0 && text_equal(rest, TEMPORARY_SUFFIX) && kill((pid_t)owner, 0) != 0 && errno == ESRCH)
            unlink(path);
    }
    arena_free(arena);
}

/* Writes a temporary file and, if `replace` is set, puts it in the place of `path`. It lies beside its
 * target, because a rename cannot cross file systems. */
static bool write_beside(const char *path, const char *bytes, size_t size, bool replace, Error *error) {
    char target[PATH_MAX], temporary[PATH_MAX + 64];
    if (!realpath(path, target))
        snprintf(target, sizeof target, "%s", path);
    struct stat status;
    bool exists = stat(target, &status) == 0;
    if (exists ? S_ISDIR(status.st_mode) : !*path)
        return set_error(error, "cannot write %s: %s", path, strerror(exists ? EISDIR : ENOENT));
    if (exists && access(target, W_OK) != 0)
        return cannot("write", path, error);
    snprintf(temporary, sizeof temporary, "%s.%ld" TEMPORARY_SUFFIX, target, (long)getpid());
    unlink(temporary); /* A killed process with this id may have left one. */
    int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL, exists ? status.st_mode & 0777 : 0666);
    bool ok =
        (write_and_close(descriptor, bytes, size, true) && (!replace || rename(temporary, target) == 0)) ||
        cannot("write", path, error);
    unlink(temporary);
    if (!replace)
        remove_stale_temporaries(target);
    return ok;
}

bool file_write(const char *path, const char *bytes, size_t size, Error *error) {
    if (text_equal(path, "-"))
        return (fflush(stdout) == 0 && write_and_close(dup(STDOUT_FILENO), bytes, size, false)) ||
               cannot("write", "standard output", error);
    if (file_is_stream(path))
        return write_and_close(open(path, O_WRONLY), bytes, size, false) || cannot("write", path, error);
    return write_beside(path, bytes, size, true, error);
}

bool file_check_writable(const char *path, Error *error) {
    if (file_is_stream(path))
        return text_equal(path, "-") || access(path, W_OK) == 0 || cannot("write", path, error);
    return write_beside(path, "\n", 1, false, error);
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
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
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
