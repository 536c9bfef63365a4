/* Reads the top of a curve's file: where its numbers start, and which columns hold x and y. */
#pragma once

#include "host/report/curve_file.h"
#include "host/report/delimited.h"

typedef struct {
    size_t index;
    const char *label; /* Names the column in messages, as in "column 2 (latency_ns)". */
    const char *unit;  /* The unit that the header ends with, or "". */
} CurveColumn;

typedef struct {
    RowReader data; /* This stands at the first row of data. */
    TextRow header; /* This has no cells if the file has no header. */
    size_t width;   /* The count of cells in the header, or else in the first row. */
    CurveColumn x, y;
} CurveColumns;

/* Returns false with a message that starts with ":LINE: " or ": ", to follow the name of the file. */
bool curve_columns_find(Arena *arena, const char *text, CurveFile *file, CurveColumns *columns, Error *error);
