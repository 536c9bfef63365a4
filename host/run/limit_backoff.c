/* Some drivers advertise a limit and then refuse it. A probe that loses most of its points that way is run
 * again with the limit halved, so that it fits itself to the device as it would to an honest limit. */
#include "host/run/harness.h"

#include "host/base/text.h"

#include <math.h>

/* No probe could say anything with less. */
static const double SMALLEST_BUFFER = 64 << 10;

/* Reasons carry the names of the driver's errors. Each list ends with NULL. */
static const char *const group_errors[] = {"CL_INVALID_WORK_GROUP_SIZE", "CL_INVALID_WORK_ITEM_SIZE",
                                           "CL_OUT_OF_RESOURCES", NULL};
static const char *const memory_errors[] = {"CL_MEM_OBJECT_ALLOCATION_FAILURE", "CL_INVALID_BUFFER_SIZE",
                                            "CL_OUT_OF_HOST_MEMORY", "clCreateBuffer failed", NULL};

static bool names_any(const char *reason, const char *const *errors) {
    while (*errors && !text_mentions(reason, *errors))
        errors++;
    return *errors != NULL;
}

static bool mostly_lost_to(const ProbeRecord *record, const char *const *errors) {
    size_t lost = 0, measured = 0;
    FOR_EACH (Series, series, record->series)
        FOR_EACH (Point, point, series->points) {
            lost += names_any(point->reason, errors);
            measured += point->samples_ns.count > 0;
        }
    return record->status == PROBE_ERROR ? measured == 0 && names_any(record->reason, errors)
                                         : record->status == PROBE_OK && lost > measured;
}

/* Unknown if it was the harness's own kernel that was refused. */
static double largest_refused_group(const ProbeRecord *record) {
    double largest = NAN;
    FOR_EACH (Series, series, record->series)
        FOR_EACH (Point, point, series->points)
            if (names_any(point->reason, group_errors))
                largest = fmax(largest, point->group_size);
    return largest;
}

bool lower_limits(const Bench *bench, Device *device) {
    const ProbeRecord *record = bench->record;
    if (bench->device_lost)
        return false;
    if (mostly_lost_to(record, memory_errors)) {
        device->max_buffer_bytes = exp2(ceil(log2((double)bench->largest_request)) - 1);
        return device->max_buffer_bytes >= SMALLEST_BUFFER;
    }
    if (!mostly_lost_to(record, group_errors))
        return false;
    double refused = fmin(bench_device(bench)->max_group_size, largest_refused_group(record));
    device->max_group_size = exp2(ceil(log2(refused)) - 1);
    return device->max_group_size >= 1;
}
