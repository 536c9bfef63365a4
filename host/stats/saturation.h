/* Finds where throughput (y) stops growing with parallelism or size (x). */
#pragma once

#include "host/stats/detection.h"

#include <stdbool.h>

typedef struct {
    /* NOT_PRESENT: throughput is at its plateau from the first x on. NOT_CLEAR: it is still rising at the
     * last x, or is too noisy to say. */
    Detection detection;
    const char *reason; /* A string constant. */
    bool levels_off;    /* There is a plateau, even if no knee can be placed before it. */
    /* The highest y and its x are set whatever the detection. They are 0 for an empty curve. */
    double peak, peak_at;
    /* These are 0 unless DETECTED: the first sampled x within 10% of the plateau, the sampled x before it,
     * and the plateau's median height, which one lucky point cannot raise as it does the peak. */
    double saturates_at, saturates_after, plateau;
} Saturation;

/* The sweep may be linear or geometric, and must go on to 1.4 times the answer. Throughput may fall again. */
Saturation detect_saturation(Curve curve);
