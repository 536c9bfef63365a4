/* Arithmetic over a sweep's macros, so that a size such as "TILE * (TILE + 1) * 4" follows the sweep. */
#pragma once

#include "host/base/error.h"
#include "host/report/report.h"

/* Evaluates numbers and the names in `macros`, joined by + - * / and parentheses. Division is exact. */
bool expression_value(const char *text, Facts macros, double *value, Error *error);
