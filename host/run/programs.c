#include "host/run/programs.h"

#include "host/os/process.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LOG_BYTES = 4000 };

typedef struct {
    const char *name;
    Kernel *kernel;
    KernelInfo info;
} BuiltKernel;

struct BuiltProgram {
    const char *file, *options;
    Program *program;
    Error error; /* Why `program` is NULL. */
    LIST_OF(BuiltKernel) kernels;
};

/* Compilers name their temporary files in full, often in the user's home, and reports get published. Each
 * word with two or more slashes therefore loses what lies between the first and the last. */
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

static BuiltProgram *find_program(ProgramCache *cache, const char *file, const char *options) {
    FOR_EACH (BuiltProgram, known, cache->programs)
        if (text_equal(known->file, file) && text_equal(known->options, options))
            return known;
    ProbeRun *run = cache->run;
    Arena *arena = run->arena;
    BuiltProgram *built = LIST_ADD(arena, cache->programs, ARENA_NEW(arena, BuiltProgram));
    built->file = file;
    built->options = arena_text(arena, options);

    const char *log = NULL;
    send_heartbeat(run);
    built->program =
        run->driver->build(run->session, program_source(arena, file), built->options, &log, &built->error);
    log = without_folders(arena, arena_format(arena, "%.*s", 2 * MAX_LOG_BYTES, log ? log : ""));
    log = text_cleaned(arena, arena_format(arena, "%.*s", MAX_LOG_BYTES, log));
    if (!built->program && *log)
        reword_error(&built->error, "%s: %.300s", built->error.message, log);
    if (!built->program || text_equal(file, run->record->id)) {
        Build *build = LIST_ADD(arena, run->record->builds, ARENA_NEW(arena, Build));
        *build = (Build){.options = built->options, .log = built->program ? NULL : log};
    }
    return built;
}

static const BuiltKernel *kernel_of(ProbeRun *run, BuiltProgram *built, const char *name, Error *error) {
    FOR_EACH (BuiltKernel, known, built->kernels)
        if (text_equal(known->name, name))
            return known;
    if (!built->program) {
        *error = built->error;
        return NULL;
    }
    BuiltKernel made = {.name = arena_text(run->arena, name)};
    made.kernel = run->driver->kernel(run->session, built->program, name, &made.info, error);
    if (!made.kernel)
        return NULL;
    size_t device_limit = (size_t)bench_device(run->bench)->max_group_size;
    if (made.info.max_group_size == 0 || made.info.max_group_size > device_limit)
        made.info.max_group_size = device_limit;
    return LIST_ADD(run->arena, built->kernels, arena_copy(run->arena, &made, 1, sizeof made));
}

Kernel *find_kernel(ProgramCache *cache, const char *file, const char *name, const char *options,
                    KernelInfo *info, Error *error) {
    *info = (KernelInfo){0, NAN, NAN, NAN, NAN, NAN};
    if (!still_running(cache->run, error))
        return NULL;
    double start_ns = monotonic_ns();
    const BuiltKernel *built =
        kernel_of(cache->run, find_program(cache, file, options ? options : ""), name, error);
    add_time_spent(cache->run, COMPILING, start_ns);
    if (built)
        *info = built->info;
    return built ? built->kernel : NULL;
}
