/* Work on the host as a trial. */
#include "host/run/harness.h"

#include "host/os/process.h"

#include <math.h>

typedef struct {
    Measurement measurement;
    HostWork work;
} HostMeasurement;

static RunOutcome run_on_host(Bench *bench, Measurement *measurement, uint32_t iterations, Timing *timing,
                              Error *error) {
    bench_heartbeat(bench);
    double start_ns = monotonic_ns();
    bool right = ((HostMeasurement *)measurement)->work.run(iterations);
    *timing = (Timing){monotonic_ns() - start_ns, NAN};
    bench_spent(bench, SAMPLING, start_ns);
    return right || set_error(error, "the host's own work gave a wrong result") ? RAN : RAN_WRONG;
}

Point *bench_host_point(Bench *bench, Series *series, double x, HostWork work) {
    HostMeasurement *self = ARENA_NEW(bench->arena, HostMeasurement);
    self->work = work;
    self->measurement = (Measurement){.run = run_on_host,
                                      .work = work.work,
                                      .iterations = 1,
                                      .min_iterations = 1,
                                      .max_iterations = MAX_PASSES,
                                      .wall_time = true};
    return bench_add_measurement(bench, series, x, &self->measurement, NULL);
}
