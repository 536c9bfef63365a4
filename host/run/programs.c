/* Each program is built, and each kernel made, once per probe. So is each failure. */
#include "host/run/harness.h"

#include "host/base/text.h"
#include "host/os/process.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LOG = 4000 };

typedef struct {
    const char *name;
    Kernel *kernel;
    KernelInfo info;
} BuiltKernel;

struct BuiltProgram {
    const char *file, *options;
    Program *program;
    Error error; /* Why there is none. */
    LIST_OF(BuiltKernel) kernels;
};

/* Compilers name their temporary files in full, often in the user's home, and reports get published. So each
 * word with two slashes or more loses what lies between the first and the last. */
static const char *without_folders(Arena *arena, const char *log) {
    const char *home = getenv("HOME");
    char *text = arena_text(arena, home && strlen(home) > 1 ? text_replaced(arena, log, home, "/~") : log);
    for (char *first = strchr(text, '/'); first; first = strchr(first + 1, '/')) {
        char *last = first + strcspn(first, " \t\r\n\"':*");
        while (*last != '/')
            last--;
        if (last > first + 1)
            memmove(first, last + 1, strlen(last + 1) + 1);
        if (!*first)
            break;
    }
    return text;
}

static BuiltProgram *find_program(Bench *bench, const char *file, const char *options) {
    FOR_EACH (BuiltProgram, known, bench->programs)
        if (text_equal(known->file, file) && text_equal(known->options, options))
            return known;
    Arena *arena = bench->arena;
    BuiltProgram *built = LIST_ADD(arena, bench->programs, ARENA_NEW(arena, BuiltProgram));
    built->file = file;
    built->options = arena_text(arena, options);

    const char *log = NULL;
    bench_heartbeat(bench);
    built->program = bench->driver->build(bench->session, program_source(arena, file), built->options, &log,
                                          &built->error);
    log = without_folders(arena, arena_format(arena, "%.*s", 2 * LONGEST_LOG, log ? log : ""));
    log = text_cleaned(arena, arena_format(arena, "%.*s", LONGEST_LOG, log));
    if (!built->program && *log)
        set_error(&built->error, "%s: %.300s", built->error.message, log);
    if (!built->program || text_equal(file, bench->record->id)) {
        Build *build = LIST_ADD(arena, bench->record->builds, ARENA_NEW(arena, Build));
        *build = (Build){.options = built->options, .log = built->program ? NULL : log};
    }
    return built;
}

static const BuiltKernel *kernel_of(Bench *bench, BuiltProgram *built, const char *name, Error *error) {
    FOR_EACH (BuiltKernel, known, built->kernels)
        if (text_equal(known->name, name))
            return known;
    if (!built->program) {
        *error = built->error;
        return NULL;
    }
    BuiltKernel made = {.name = arena_text(bench->arena, name)};
    made.kernel = bench->driver->kernel(bench->session, built->program, name, &made.info, error);
    if (!made.kernel)
        return NULL;
    size_t device_limit = (size_t)bench_device(bench)->max_group_size;
    if (made.info.max_group_size == 0 || made.info.max_group_size > device_limit)
        made.info.max_group_size = device_limit;
    return LIST_ADD(bench->arena, built->kernels, arena_copy(bench->arena, &made, 1, sizeof made));
}

Kernel *find_kernel(Bench *bench, const char *file, const char *name, const char *options, KernelInfo *info,
                    Error *error) {
    *info = (KernelInfo){0, NAN, NAN, NAN, NAN, NAN};
    if (!bench_ok(bench)) {
        set_error(error, "the probe had ended");
        return NULL;
    }
    double start_ns = monotonic_ns();
    const BuiltKernel *built =
        kernel_of(bench, find_program(bench, file, options ? options : ""), name, error);
    bench_spent(bench, COMPILING, start_ns);
    if (built)
        *info = built->info;
    return built ? built->kernel : NULL;
}

KernelInfo bench_kernel(Bench *bench, const char *kernel, const char *options) {
    KernelInfo info;
    Error error;
    find_kernel(bench, bench->probe->id, kernel, options, &info, &error);
    return info;
}

size_t bench_kernel_group_size(Bench *bench, const char *kernel, size_t wanted) {
    size_t allowed = bench_kernel(bench, kernel, NULL).max_group_size;
    return bench_group_size(bench, allowed && allowed < wanted ? allowed : wanted);
}
