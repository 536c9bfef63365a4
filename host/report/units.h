/* Quantities as people read and write them.
 *
 * Reports hold base units: "B", "B/s", "FLOP/s", "op/s" (or any other "/s"), "ns", "cycles", "ratio", or a
 * plural noun for a count, such as "lanes". An axis of cases has the unit "". */
#pragma once

#include "host/base/arena.h"

#include <stdbool.h>

/* The unit to show a value in: value / divisor is a handy number of `name`s. */
typedef struct {
    double divisor;
    char name[32];
} Scale;

/* Sizes get binary prefixes, rates decimal ones; a ratio's name is "x". */
Scale scale_for(double value, const char *unit);

/* "32 KiB", "2.81 TB/s", "1.98x": three digits, for sentences. */
const char *format_quantity(Arena *arena, double value, const char *unit);

/* quantity_read, for callers that word their own message. */
bool parse_quantity(const char *text, const char *unit, double *value);
