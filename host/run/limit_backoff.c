#include "host/run/limit_backoff.h"

#include <math.h>

/* No probe could find anything with smaller buffers. */
static const double MIN_BUFFER_BYTES = 64 << 10;

static bool mostly_lost_to(const ProbeRun *run, bool (*is_cause)(const Error *error)) {
    size_t lost = 0, measured = measured_points(run->record);
    FOR_EACH (LostPoint, each, run->lost_points)
        lost += is_cause(&each->error);
    if (run->record->status == PROBE_ERROR)
        return measured == 0 && is_cause(&run->failure);
    return run->record->status == PROBE_OK && lost > measured;
}

static double power_of_two_below(double value) {
    return exp2(ceil(log2(value)) - 1);
}

bool lower_limits(const BufferPool *buffers, Device *device) {
    const ProbeRun *run = buffers->run;
    if (mostly_lost_to(run, driver_refused_memory)) {
        device->max_buffer_bytes = power_of_two_below((double)buffers->largest_request);
        return device->max_buffer_bytes >= MIN_BUFFER_BYTES;
    }
    if (!mostly_lost_to(run, driver_refused_group_size))
        return false;
    double refused = NAN; /* It stays so if only the reference kernel was refused. */
    FOR_EACH (LostPoint, lost, run->lost_points)
        if (driver_refused_group_size(&lost->error))
            refused = fmax(refused, lost->point->group_size);
    device->max_group_size = power_of_two_below(fmin(run->bench->device.max_group_size, refused));
    return device->max_group_size >= 1;
}

bool is_improvement(const ProbeRecord *retry, const ProbeRecord *best) {
    return retry->status == PROBE_WRONG_OUTPUT ||
           (retry->status == PROBE_OK &&
            (best->status != PROBE_OK || measured_points(retry) > measured_points(best)));
}
