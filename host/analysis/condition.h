/* The numeric part of an expectation, such as ">= 2.8 TB/s", "= 30 ns +- 10%" or "= reported". */
#pragma once

#include "host/report/expectations.h"
#include "host/report/report.h"

/* Sets `*met` to whether the figure's value meets the expectation, which it never does if it is NAN. Only the
 * figure's `value`, `unit`, `reported` and `discrete` count. Returns false, with a message, if the expected
 * value or its unit does not suit the figure. */
bool condition_check(Arena *arena, const Expectation *expectation, const Finding *figure, bool *met,
                     Error *error);
