/* The range and the ticks of a plot's axis. */
#pragma once

#include "host/report/report.h"

typedef struct {
    double value;
    const char *label;
} Tick;

typedef struct {
    const char *name, *unit;
    const char *caption; /* The name, with the unit unless the ticks carry it. */
    bool log;
    double min, max; /* Both are finite, and min < max. */
    LIST_OF(Tick) ticks;
} PlotAxis;

/* Makes an axis over the finite `values`. A log axis turns linear if any of them is not positive.
 * `from_zero` makes a linear axis include zero and leaves room above the largest value. */
PlotAxis axis_over(Arena *arena, const Axis *source, Numbers values, bool from_zero);

/* Returns the value's place on the axis, from 0 at `min` to 1 at `max`, and never outside those. */
double axis_fraction(const PlotAxis *axis, double value);
/* Returns the nearest value that is within the axis. */
double axis_clamp(const PlotAxis *axis, double value);
