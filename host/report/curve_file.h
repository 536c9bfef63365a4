/* Curves from CSV files as people really save them; docs/curves.md lists the forms. */
#pragma once

#include "host/base/error.h"
#include "host/base/texts.h"
#include "host/report/curve.h"

/* These allow sixty times the densest published sweep. */
enum { CURVE_SIZE_LIMIT = 64 << 20, CURVE_ROW_LIMIT = 1000000 };

typedef struct {
    /* The caller sets these to a column's name or its number from 1, or to NULL to let the file decide. */
    const char *x_column, *y_column;
    /* The reader sets the rest. Sizes on the x axis are in bytes, and rows with the same x are pooled into
     * their median. */
    Curve curve;
    const char *y_unit; /* The unit that the cells or the header give, or "". */
    Texts notices;      /* What was skipped or chosen, for the user to check. */
} CurveFile;

/* Returns false with a message that names the file, the line and the cause. `text` is the result of
 * decode_text. */
bool curve_file_parse(Arena *arena, const char *name, const char *text, CurveFile *file, Error *error);
