/* Splits a table saved as text into rows and cells, whatever separates them. */
#pragma once

#include "host/report/quantity.h"

enum { MAX_COLUMNS = 256, LONGEST_CELL = 127 };

typedef struct {
    size_t line;     /* The line on which the row starts, counted from 1. */
    size_t count;    /* Empty cells at the end do not count. A blank row, or one of dashes, has 0. */
    bool comment;    /* The row starts with '#' or "//", and the cells are those after that. */
    bool too_wide;   /* The row has more than MAX_COLUMNS cells. */
    bool open_quote; /* A quotation mark is never closed. */
    bool ends_file;  /* No line break follows the row. */
    char cells[MAX_COLUMNS][LONGEST_CELL + 1]; /* Cells are unquoted, trimmed and, if too long, cut short. */
} TextRow;

typedef struct {
    const char *at;
    size_t lines_read;
    char separator; /* ' ' stands for any run of spaces and tabs. */
} RowReader;

/* Returns a reader at the start of the text, with the separator that makes the most rows of numbers. */
RowReader rows_open(const char *text);
/* These return false at the end of the text. The second skips blank rows and comments. */
bool rows_next(RowReader *reader, TextRow *row);
bool rows_next_filled(RowReader *reader, TextRow *row);

/* Returns "" beyond the end of the row. */
const char *row_cell(const TextRow *row, size_t column);
/* The result is valid only if it has a known unit or none. */
Numeral row_number(const TextRow *row, size_t column);
size_t row_numbers(const TextRow *row);
