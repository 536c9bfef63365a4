/* The numeric side of an expectation: ">= 2.8 TB/s", "= 128 KiB .. 256 KiB", "= 30 ns +- 10%", "= reported".
 */
#pragma once

#include "host/report/expectations.h"

typedef struct {
    const char *unit;
    double reported; /* What the word "reported" stands for; may be NAN. */
    bool exact;      /* A plain "=" allows no tolerance. */
} Measure;

typedef struct {
    Relation relation;
    double low, high; /* Equal unless the relation is IS or IS_NOT; NAN if "reported" is not known. */
} Condition;

bool condition_parse(Arena *arena, const Expectation *expectation, Measure measure, Condition *condition,
                     Error *error);
/* False if the value or a bound is NAN. */
bool condition_holds(Condition condition, double value);
