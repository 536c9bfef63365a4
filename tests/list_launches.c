/* Prints "KERNEL<tab>OPTIONS" for each distinct kernel that a standard run of a probe launches on a large
 * GPU. */
#include "host/base/text.h"
#include "tests/support/null_driver.h"
#include "tests/support/world.h"

#include <math.h>

static void print_kernel(const char *name, const char *options, KernelInfo *info) {
    (void)info;
    if (!text_equal(name, "fill"))
        printf("%s\t%s\n", name, options);
}

static void plant_equal_times(ProbeRun *run, Measurements measurements, const void *context) {
    (void)context;
    FOR_EACH (Measurement, measurement, measurements) {
        measurement->point->work = measurement->work;
        numbers_add(run->arena, &measurement->point->samples_ns, 1e6);
    }
}

int main(int argc, char **argv) {
    const Probe *probe = argc == 2 ? suite_probe(all_probes, argv[1]) : NULL;
    if (!probe) {
        fputs("usage: list_launches PROBE\n", stderr);
        return 2;
    }
    Arena *arena = arena_new();
    Run settings = {.effort = EFFORT_STANDARD, .max_memory_bytes = NAN};
    null_driver_describe_kernel = print_kernel;
    Job job = {.target.device = large_gpu(), .settings = settings, .probe = probe};
    run_planted(arena, &null_driver, &job, plant_equal_times, NULL);
    arena_free(arena);
    return 0;
}
