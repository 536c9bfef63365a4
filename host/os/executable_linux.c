#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): it declares O_PATH and environ.
#include "host/os/executable.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

static const char *program_name;
static int program_file = -1;

/* The kernel loads no interpreter if it is told to run the dynamic loader itself, as the bundle's launcher
 * may do. /proc/self/exe is then the loader, and argv[0] is the program's path. */
static bool started_by_loader(void) {
    return getauxval(AT_BASE) == 0;
}

void executable_remember(const char *started_as) {
    program_name = started_as;
    int file = open(started_by_loader() ? started_as : "/proc/self/exe", O_PATH);
    /* A chroot may have no /proc. */
    if (file < 0)
        file = open((const char *)getauxval(AT_EXECFN), O_PATH); // NOLINT(performance-no-int-to-ptr)
    /* The descriptor must not take the place of a standard stream that is closed. */
    program_file = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(file);
}

void executable_restart(const char *first, const char *second, const char *third) {
    /* scripts/packaging/launcher.sh sets these two when it uses the bundle's loader. */
    const char *loader = getenv("WARPGAUGE_LOADER"), *libraries = getenv("WARPGAUGE_LIBRARY_PATH");
    if (!started_by_loader() || !loader || !libraries) {
        const char *words[] = {program_name, first, second, third, NULL};
        fexecve(program_file, (char *const *)words, environ);
        return;
    }
    /* The loader needs a path, and only /proc has one for an open file. */
    char held[32];
    snprintf(held, sizeof held, "/proc/self/fd/%d", fcntl(program_file, F_DUPFD, STDERR_FILENO + 1));
    const char *program = access(held, R_OK) == 0 ? held : program_name;
    execl(loader, loader, "--library-path", libraries, program, first, second, third, (char *)NULL);
}
