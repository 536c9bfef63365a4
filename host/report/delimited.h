/* Splits a table saved as text into rows and cells, whatever separates them. */
#pragma once

#include "host/report/quantity.h"

enum { MAX_COLUMNS = 256, LONGEST_CELL = 127 };

typedef struct {
    size_t line;  /* Where the row starts, from 1. */
    size_t count; /* Without empty cells at the end, so 0 for a blank row or a rule such as "-----". */
    bool comment; /* It starts with '#' or "//"; the cells are those after that. */
    bool too_wide, open_quote, ends_file;      /* The last: no line break follows. */
    char cells[MAX_COLUMNS][LONGEST_CELL + 1]; /* Unquoted and trimmed; longer ones are cut short. */
} Row;

typedef struct {
    const char *at;
    size_t lines_read;
    char separator; /* ' ' stands for any run of spaces and tabs. */
} RowReader;

/* A reader at the start of decoded text, with the separator that makes the most rows of numbers. `row` is
 * scratch space. */
RowReader rows_open(const char *text, Row *row);
/* False at the end of the text. */
bool rows_next(RowReader *reader, Row *row);

/* "" beyond the row's end. */
const char *row_cell(const Row *row, size_t column);
/* How many cells are numbers. */
size_t row_numbers(const Row *row);

/* Whether the cell is a number with no unit or a known one. */
bool cell_number(const char *cell, Numeral *numeral);
/* The base unit that `written` is a spelling of, such as "B" for "KiB"; NULL if none, or if it is empty. */
const char *base_unit_of(const char *written);
