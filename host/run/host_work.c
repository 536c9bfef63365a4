#include "host/run/host_work.h"

#include "host/os/process.h"

#include <math.h>

typedef struct {
    Measurement measurement;
    ProbeRun *run;
    HostWork work;
} HostMeasurement;

static bool run_on_host(Measurement *measurement, uint32_t iterations, Timing *timing, Error *error) {
    HostMeasurement *self = (HostMeasurement *)measurement;
    send_heartbeat(self->run);
    double start_ns = monotonic_ns();
    bool right = self->work.run(iterations);
    *timing = (Timing){monotonic_ns() - start_ns, NAN};
    add_time_spent(self->run, SAMPLING, start_ns);
    return right || set_wrong_output(error, "the host's own work gave a wrong result");
}

Measurement *host_measurement(ProbeRun *run, HostWork work) {
    Measurement measurement = {.run = run_on_host,
                               .work = work.work,
                               .iterations = 1,
                               .min_iterations = 1,
                               .max_iterations = MAX_PASSES,
                               .wall_time = true};
    return arena_copy(run->arena, &(HostMeasurement){measurement, run, work}, 1, sizeof(HostMeasurement));
}
