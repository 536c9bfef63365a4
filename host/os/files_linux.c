#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): it declares memfd_create.
#include "host/os/files.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const char *file_in_memory(Arena *arena, const void *bytes, size_t size, Error *error) {
    int file = memfd_create("warpgauge", MFD_CLOEXEC);
    if (file >= 0 && write(file, bytes, size) == (ssize_t)size)
        return arena_format(arena, "/proc/self/fd/%d", file);
    set_error(error, "cannot make a file in memory: %s", strerror(errno));
    return NULL;
}
