/* What the curve detectors share: how noisy a curve is, and its typical height. Nothing here allocates. */
#pragma once

#include "host/stats/detection.h"

/* The points from index `first` up to, but not including, `end`. Shares the curve's storage. */
Curve curve_slice(Curve curve, size_t first, size_t end);

/* The points with from <= x <= to. Shares the curve's storage. */
Curve curve_between(Curve curve, double from, double to);

/* The y below which `fraction` of the points lie; 0 for an empty curve. A long curve is sampled evenly. */
double curve_quantile(Curve curve, double fraction);

/* The typical standard error of a point as a fraction of its y, from the points' 95% intervals. */
double curve_stated_noise(Curve curve);

/* The larger of the stated noise and the noise that shows as scatter of points about their neighbours.
 * A minority of knees and outliers does not count as noise. */
double curve_noise(Curve curve);
