/* A curve, from a series of a probe or from a user's file. */
#pragma once

#include <stddef.h>

/* low = high = y where no interval is known. */
typedef struct {
    double x, y, low, high;
} CurvePoint;

/* Sorted by x; every number is finite. */
typedef struct {
    CurvePoint *points;
    size_t count;
} Curve;
