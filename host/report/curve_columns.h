/* Reads the top of a curve's file: where its numbers start, and which columns hold x and y. */
#pragma once

#include "host/report/delimited.h"

enum { X, Y, AXES };

typedef struct {
    RowReader data; /* This stands at the first row of data. */
    TextRow header; /* This has no cells if the file has no header. */
    size_t width;   /* The count of cells in the header, or else in the first row. */
    size_t index[AXES];
} CurveColumns;

/* `wanted` gives each axis a column's name, its number from 1, or NULL to let the file decide. Returns false
 * with a message that starts with ":LINE: " or ": ", to follow the name of the file. */
bool curve_columns_find(Arena *arena, const char *text, const char *const wanted[AXES], CurveColumns *columns,
                        Error *error);
