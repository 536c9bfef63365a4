#include "host/run/measurement.h"

#include "host/os/process.h"

#include <math.h>

/* Each kind of measurement switches to another activity for the work itself. */
bool measurement_run(Measurement *measurement, uint32_t iterations, Timing *timing) {
    send_heartbeat(measurement->run);
    Activity outer = switch_activity(measurement->run, VERIFYING);
    bool right = measurement->perform(measurement, iterations, timing);
    switch_activity(measurement->run, outer);
    return right;
}

static bool perform_on_host(Measurement *measurement, uint32_t iterations, Timing *timing) {
    switch_activity(measurement->run, SAMPLING);
    double start_ns = monotonic_ns();
    bool right = measurement->host.run(iterations);
    *timing = (Timing){monotonic_ns() - start_ns, NAN};
    return right || set_wrong_output(measurement->run, "the host's own work gave a wrong result");
}

Measurement *host_measurement(ProbeRun *run, HostWork work) {
    Measurement measurement = {run,
                               perform_on_host,
                               .host = work,
                               .work = work.work,
                               .min_iterations = 1,
                               .max_iterations = MAX_PASSES,
                               .wall_time = true};
    return arena_copy(run->arena, &measurement, 1, sizeof measurement);
}
