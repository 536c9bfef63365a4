#include "host/probe/profile.h"

#include "host/base/text.h"

#include <assert.h>

static const struct {
    double assumed;
    const char *reported; /* The key of the driver's figure, if it may stand in. */
} fallbacks[PROPERTY_COUNT] = {
    [WARP_WIDTH] = {DOCUMENTED_WARP_WIDTH, "warp_width"},
    [CACHE_LINE_BYTES] = {USUAL_CACHE_LINE},
    [TRANSACTION_BYTES] = {SMALLEST_TRANSACTION}, /* The size for which a model predicts the least cost. */
    [RESIDENT_THREADS] = {INFINITY},
    [PEAK_FP32_RATE] = {NAN},
    [DRAM_READ_RATE] = {NAN},
    [UNIFIED_MEMORY] = {NAN},
};

PropertyValue device_property(const Analysis *analysis, Property property) {
    assert(probe_needs(analysis->probe, property) && "a probe declares the properties that it reads");
    double reported = fact_get(analysis->report->device.reported, fallbacks[property].reported);
    PropertyValue result = reported > 0 ? (PropertyValue){reported, FROM_DRIVER}
                                        : (PropertyValue){fallbacks[property].assumed, FROM_ASSUMPTION};
    FOR_EACH (const Finding, finding, analysis->profile->sources[property]) {
        result.absent |= finding->state == ABSENT && !result.finding;
        if (finding->state != MEASURED)
            continue;
        if (!result.finding)
            result = (PropertyValue){finding->value, FROM_MEASUREMENT, finding};
        if (!result.second_opinion && !text_equal(finding->probe, analysis->probe->id))
            result.second_opinion = finding;
    }
    return result;
}

/* No CPU that runs OpenCL is this slow, but llvmpipe says 300 MHz on every one. */
static const double SLOWEST_CPU_HZ = 400e6;

double device_clock_hz(const Analysis *analysis) {
    const Device *device = &analysis->report->device;
    bool made_up = device->class == CLASS_CPU && device->clock_hz < SLOWEST_CPU_HZ &&
                   !text_equal(device->clock_source, "user");
    return made_up ? NAN : device->clock_hz;
}

Estimate in_cycles(const Analysis *analysis, Estimate nanoseconds) {
    return estimate_scaled(nanoseconds, device_clock_hz(analysis) / 1e9);
}
