#include "host/run/limit_backoff.h"

#include <math.h>

/* No probe could find anything with smaller buffers. */
static const double MIN_BUFFER_BYTES = 64 << 10;

size_t measured_points(const ProbeRecord *record) {
    size_t count = 0;
    FOR_EACH (Series, series, record->series)
        FOR_EACH (Point, point, series->points)
            count += point->samples_ns.count > 0;
    return count;
}

static bool mostly_lost_to(const ProbeRun *run, bool (*is_cause)(const Error *error)) {
    size_t lost = 0, measured = measured_points(run->record);
    FOR_EACH (LostPoint, each, run->lost_points)
        lost += is_cause(&each->error);
    if (run->record->status == PROBE_ERROR)
        return measured == 0 && is_cause(&run->failure);
    return run->record->status == PROBE_OK && lost > measured;
}

/* Returns NAN if only the reference kernel was refused. */
static double largest_refused_group(const ProbeRun *run) {
    double largest = NAN;
    FOR_EACH (LostPoint, lost, run->lost_points)
        if (driver_refused_group_size(&lost->error))
            largest = fmax(largest, lost->point->group_size);
    return largest;
}

static double power_of_two_below(double value) {
    return exp2(ceil(log2(value)) - 1);
}

bool lower_limits(const ProbeRun *run, size_t largest_request, Device *device) {
    if (mostly_lost_to(run, driver_refused_memory)) {
        device->max_buffer_bytes = power_of_two_below((double)largest_request);
        return device->max_buffer_bytes >= MIN_BUFFER_BYTES;
    }
    if (!mostly_lost_to(run, driver_refused_group_size))
        return false;
    double refused = fmin(bench_device(run->bench)->max_group_size, largest_refused_group(run));
    device->max_group_size = power_of_two_below(refused);
    return device->max_group_size >= 1;
}
