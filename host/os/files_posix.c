#include "host/os/files.h"

#include "host/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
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

static bool write_all(int descriptor, const char *bytes, size_t size) {
    while (size > 0) {
        ssize_t written = write(descriptor, bytes, size);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            bytes += written;
            size -= (size_t)written;
        }
    }
    return true;
}

bool file_is_stream(const char *path) {
    struct stat status;
    return text_equal(path, "-") ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static bool write_in_place(const char *path, const char *bytes, size_t size, Error *error) {
    if (text_equal(path, "-"))
        return (fflush(stdout) == 0 && write_all(STDOUT_FILENO, bytes, size)) ||
               cannot("write", "standard output", error);
    int descriptor = open(path, O_WRONLY);
    if (descriptor < 0)
        return cannot("write", path, error);
    bool ok = write_all(descriptor, bytes, size) || cannot("write", path, error);
    close(descriptor);
    return ok;
}

/* The file that will take `target`'s place. It lies beside it, because a rename cannot cross file systems. */
typedef struct {
    char target[PATH_MAX], temporary[PATH_MAX + 64];
    int descriptor;
} Replacement;

/* Removes what killed processes left of their replacements for `target`. */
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

static bool replacement_open(Replacement *replacement, const char *path) {
    if (!realpath(path, replacement->target))
        snprintf(replacement->target, sizeof replacement->target, "%s", path);
    struct stat status;
    bool exists = stat(replacement->target, &status) == 0;
    if (exists ? S_ISDIR(status.st_mode) : !*path) {
        errno = exists ? EISDIR : ENOENT;
        return false;
    }
    if (exists && access(replacement->target, W_OK) != 0)
        return false;
    snprintf(replacement->temporary, sizeof replacement->temporary, "%s.%ld" TEMPORARY_SUFFIX,
             replacement->target, (long)getpid());
    unlink(replacement->temporary); /* A killed process with this id may have left one. */
    replacement->descriptor =
        open(replacement->temporary, O_WRONLY | O_CREAT | O_EXCL, exists ? status.st_mode & 0777 : 0666);
    return replacement->descriptor >= 0;
}

static bool write_beside(const char *path, const char *bytes, size_t size, bool replace, Error *error) {
    Replacement replacement;
    if (!replacement_open(&replacement, path))
        return cannot("write", path, error);
    bool ok = write_all(replacement.descriptor, bytes, size) && fsync(replacement.descriptor) == 0;
    ok = close(replacement.descriptor) == 0 && ok;
    if (ok && replace)
        ok = rename(replacement.temporary, replacement.target) == 0;
    if (!ok)
        cannot("write", path, error);
    unlink(replacement.temporary);
    if (!replace)
        remove_stale_temporaries(replacement.target);
    return ok;
}

bool file_write(const char *path, const char *bytes, size_t size, Error *error) {
    return file_is_stream(path) ? write_in_place(path, bytes, size, error)
                                : write_beside(path, bytes, size, true, error);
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

Paths folder_paths(Arena *arena, const char *folder, const char *suffix) {
    Paths paths = {0};
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (!text_equal(name, ".") && !text_equal(name, "..") && text_ends_with(name, suffix))
            LIST_ADD(arena, paths, arena_format(arena, "%s/%s", folder, name));
        free(entries[i]);
    }
    free((void *)entries);
    return paths;
}

bool file_is_terminal(FILE *stream) {
    return isatty(fileno(stream));
}

bool file_same(const char *first, const char *second) {
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool file_takes_colour(FILE *stream) {
    const char *no_colour = getenv("NO_COLOR");
    return file_is_terminal(stream) && !(no_colour && *no_colour) && !text_equal(getenv("TERM"), "dumb");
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
