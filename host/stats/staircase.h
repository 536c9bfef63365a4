/* A latency curve as the level detector sees it: on logarithmic axes, and made to rise only. */
#pragma once

#include "host/stats/detection.h"

/* 32 points an octave over 32 octaves. */
enum { STAIRCASE_MAX_POINTS = 1024 };

typedef struct {
    size_t count;
    CurvePoint points[STAIRCASE_MAX_POINTS]; /* positive; a dense curve is condensed to medians */
    double octave[STAIRCASE_MAX_POINTS];     /* log2 of x, strictly rising */
    double height[STAIRCASE_MAX_POINTS];     /* the never-falling fit to ln y */
} Staircase;

/* Latency cannot fall as the footprint grows, so the never-falling curve with the least absolute error
 * removes outliers and ripples without blurring a step. Points that are not positive are left out. */
void staircase_fit(Staircase *staircase, Curve curve);

/* The fit between its points, and level beyond its ends. Needs at least one point. */
double staircase_height(const Staircase *staircase, double octave);
