/* The numeric part of an expectation, such as ">= 2.8 TB/s", "= 30 ns +- 10%" or "= reported". */
#pragma once

#include "host/report/expectations.h"

/* What a condition must know about the quantity that it tests. */
typedef struct {
    const char *unit;
    double reported; /* The word "reported" stands for this value, which may be NAN. */
    bool exact;      /* A plain "=" allows no tolerance. */
} TestedQuantity;

typedef struct {
    Relation relation;
    double low, high; /* These differ only for IS and IS_NOT. They are NAN if "reported" is not known. */
} Condition;

/* Returns false, with a message, if the value or its unit does not suit the quantity. */
bool condition_parse(Arena *arena, const Expectation *expectation, TestedQuantity quantity,
                     Condition *condition, Error *error);
/* Returns false if the value or a bound is NAN. */
bool condition_holds(Condition condition, double value);
