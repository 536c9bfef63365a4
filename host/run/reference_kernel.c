#include "host/run/reference_kernel.h"

#include "host/os/process.h"

#include <math.h>

/* The values per work-item and the steps per iteration are those of `spin` in kernels/harness.cl. */
enum { GROUP_SIZE = 64, VALUES = 64, STEPS = 2 };

/* A launch is long enough to compare clocks by when it lasts both this time and this many round trips. */
static const double MIN_LAUNCH_NS = 3e6, MIN_ROUND_TRIPS = 20;

static uint32_t expected_sum(const Launch *launch, size_t work_item, uint32_t iterations) {
    uint32_t lowest = (uint32_t)work_item + iterations * STEPS * launch->args[1].number;
    return VALUES * lowest + VALUES * (VALUES - 1) / 2;
}

bool reference_start(ReferenceKernel *reference) {
    const Bench *bench = reference->run->bench;
    size_t group_size = bench_group_size(bench, GROUP_SIZE);
    Launch launch = {.kernel = "spin",
                     .args = {arg_uint(1), arg_uint(3)},
                     .groups = bench_groups(bench, group_size),
                     .group_size = group_size,
                     .work = VALUES * STEPS,
                     .expect = expected_sum};
    Error error;
    Timing timing;
    reference->measurement = launch_measurement(reference->launcher, HARNESS_ID, &launch, &error);
    return reference->measurement ? reference_launch(reference, 1, &timing)
                                  : fail_probe(reference->run, &error);
}

bool reference_launch(ReferenceKernel *reference, uint32_t iterations, Timing *timing) {
    Error error;
    if (!bench_ok(reference->run->bench))
        return false;
    return reference->measurement->run(reference->measurement, iterations, timing, &error) ||
           fail_probe(reference->run, &error);
}

bool reference_responds(ReferenceKernel *reference) {
    Timing timing;
    Error error;
    reference->device_lost = !reference->measurement->run(reference->measurement, 1, &timing, &error);
    return !reference->device_lost;
}

void reference_warm_up(ReferenceKernel *reference, double round_trip_ns) {
    uint32_t *iterations = &reference->measurement->iterations;
    double end_ns = monotonic_ns() + reference->run->rule.warm_up_ns;
    double enough_ns = fmax(MIN_LAUNCH_NS, MIN_ROUND_TRIPS * round_trip_ns);
    Timing timing;
    int long_launches = 0;
    *iterations = 1;
    while ((long_launches < 2 || monotonic_ns() < end_ns) &&
           reference_launch(reference, *iterations, &timing)) {
        bool can_grow = timing.host_ns < enough_ns && 2 * *iterations <= MAX_PASSES;
        *iterations *= can_grow ? 2 : 1;
        long_launches = can_grow ? 0 : long_launches + 1;
    }
}

double reference_throughput(ReferenceKernel *reference, double round_trip_ns) {
    const ProbeRun *run = reference->run;
    const Measurement *measurement = reference->measurement;
    Timing timing;
    if (run->simulated_events || !measurement ||
        !reference_launch(reference, measurement->iterations, &timing))
        return NAN;
    double ns = run->record->timer == TIMER_HOST ? timing.host_ns - round_trip_ns : timing.event_ns;
    return ns > 0 ? round(1e9 * measurement->work * measurement->iterations / ns) : NAN;
}
