/* A curve, from a series of a probe or from a user's file. */
#pragma once

#include <stddef.h>

/* `low` and `high` are the 95% confidence interval of y. Both equal y if that is not known. */
typedef struct {
    double x, y, low, high;
} CurvePoint;

/* The points are sorted by x, and every number is finite. */
typedef struct {
    CurvePoint *points;
    size_t count;
} Curve;
