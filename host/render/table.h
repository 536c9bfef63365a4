/* The one table model, which every format writes. Its text is plain: the writers escape it. */
#pragma once

#include "host/render/digits.h"
#include "host/render/report_set.h"

typedef enum { TONE_PLAIN, TONE_GOOD, TONE_BAD, TONE_EXPECTED, TONE_UNSURE, TONE_MUTED } Tone;

/* Holds a number (digits.value), a text, or nothing. */
typedef struct {
    Digits digits;
    const char *text;
    const char *note; /* A reason, for formats with room for it. */
    Tone tone;
} Cell;

typedef struct {
    const char *id;
    const char *probe; /* NULL where rows do not belong to probes. */
    Cell *cells;       /* One per column. */
} TableRow;

typedef enum { COLUMN_PROSE, COLUMN_WORDS, COLUMN_NUMBERS } ColumnKind;

typedef struct {
    const char *heading;
    ColumnKind kind; /* Only prose wraps; numbers are set to the right. */
} TableColumn;

typedef struct {
    Arena *arena;
    LIST_OF(const TableColumn) columns;
    size_t key_columns; /* The first ones, repeated in each piece of a table that is too wide. */
    bool annotated;     /* Whether a row has at most one note, which may then be printed in line. */
    LIST_OF(TableRow) rows;
} Table;
typedef LIST_OF(const Table) Tables;

Table *table_new(Arena *arena);
void table_add_column(Table *table, const char *heading, ColumnKind kind);
/* Returns the row's empty cells. Add every column first. */
Cell *table_add_row(Table *table, const char *id, const char *probe);

/* Pieces of at most `rows` rows and `columns` columns besides the key columns. */
Tables table_split(const Table *table, size_t rows, size_t columns);

/* The number with its unit and interval, or the text, or "". */
const char *cell_text(Arena *arena, const Cell *cell);
