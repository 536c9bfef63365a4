/* Finds the fetch granularity (sector size) in a curve of cost per access (y) against stride (x). */
#pragma once

#include "host/stats/detection.h"

typedef struct {
    /* NOT_PRESENT: cost does not depend on the stride. NOT_CLEAR: it is still rising at the last stride, or
     * noise hides the knee. */
    Detection detection;
    const char *reason; /* A string constant. */
    double stride;      /* In the unit of x; 0 unless DETECTED. */
} Fetch;

/* Accesses share a fetch until the stride reaches its size, so cost rises along a line up to that stride.
 * Finds the first stride after which the slope drops to under half. The sweep may be dense or in powers of
 * two, may start flat, and must go on to about twice the answer. A short sweep needs confidence intervals,
 * because its noise cannot be judged from its scatter. */
Fetch detect_fetch(Curve curve);
