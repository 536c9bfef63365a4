/* Figures with 95% intervals, and how they follow from a point's samples. Unknown goes in, unknown comes out.
 */
#pragma once

#include "host/report/report.h"
#include "host/stats/detection.h"

typedef struct {
    double value, low, high;
} Estimate;

Estimate estimate_exact(double value);
Estimate estimate_unknown(void);
bool estimate_known(Estimate estimate);
/* Half the interval's width, relative to the value. */
double estimate_spread(Estimate estimate);

/* The median of positive samples. Its interval comes from their order alone, so outliers cannot stretch it;
 * under six samples that is impossible, and Student's t stands in. Sorts `samples`. */
Estimate estimate_median(double *samples, size_t count);

/* Arithmetic on independent estimates. Products and quotients need positive ones. */
Estimate estimate_scaled(Estimate estimate, double factor);
Estimate estimate_sum(Estimate a, Estimate b);
Estimate estimate_difference(Estimate a, Estimate b);
Estimate estimate_product(Estimate a, Estimate b);
Estimate estimate_quotient(Estimate a, Estimate b);
Estimate estimate_larger(Estimate a, Estimate b);
Estimate estimate_smaller(Estimate a, Estimate b);

/* These accept NULL, and a point that was lost. */
Estimate point_estimate(const Point *point); /* Its y. */
Estimate point_cost(const Point *point);     /* Nanoseconds per unit of work, whatever the series' metric. */
/* Cost over the baseline's cost, round by round, so that drift cancels. */
Estimate cost_ratio(const Point *point, const Point *baseline);

/* The point that a METRIC_SLOWDOWN series is divided by, or NULL. */
const Point *baseline_point(const ProbeRecord *record, const Series *series);
/* Sets y, low and high of every point from its samples. */
void derive_points(ProbeRecord *record);

/* The points that have a y, for a detector. */
Curve series_curve(Arena *arena, const Series *series);

/* The factor (1 is perfect) by which y misses `predicted`: the root mean square in logarithms, over the
 * points that have both. Its interval takes every point at its nearest and at its farthest. */
Estimate series_misfit(const Series *series);
