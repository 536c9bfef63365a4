/* The top of a curve's file: where its numbers start, and which columns hold x and y. */
#pragma once

#include "host/report/curve_file.h"
#include "host/report/delimited.h"

typedef struct {
    size_t index;
    const char *label; /* For messages: "column 2 (latency_ns)". */
    const char *unit;  /* The unit that the header ends with, or "". */
} Column;

typedef struct {
    RowReader data; /* At the first row of data. */
    Row header;     /* No cells if the file has none. */
    size_t width;   /* The cells in the header, or else in the first row. */
    Column x, y;
} CurveColumns;

/* A message starts with ":LINE: " or ": ", to follow the file's name. */
bool curve_columns_find(Arena *arena, const char *text, CurveFile *file, CurveColumns *columns, Error *error);
