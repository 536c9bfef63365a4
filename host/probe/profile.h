/* The device profile: the values that probes share, each with its source and its one fallback. */
#pragma once

#include "host/probe/analysis.h"

enum { DOCUMENTED_WARP_WIDTH = 32, WIDEST_WARP = 64, SMALLEST_TRANSACTION = 32, USUAL_CACHE_LINE = 64 };

typedef struct {
    /* The first measurement in the suite's order; failing that the driver's figure, or else an assumption. */
    double value;
    enum { FROM_MEASUREMENT, FROM_DRIVER, FROM_ASSUMPTION } source;
    const Finding *finding;        /* The measurement, or NULL. */
    const Finding *second_opinion; /* The first measurement by another probe than the caller, or NULL. */
    bool absent;                   /* It was not measured, and a probe showed that it is not there. */
} PropertyValue;

/* The property must be among the probe's `needs`. */
PropertyValue device_property(const Analysis *analysis, Property property);

static inline double warp_width(const Analysis *analysis) {
    return device_property(analysis, WARP_WIDTH).value;
}

/* NAN if the driver gave no clock, or one that cannot be true. */
double device_clock_hz(const Analysis *analysis);
/* Time x the device's clock; unknown if the clock is. */
Estimate in_cycles(const Analysis *analysis, Estimate nanoseconds);
