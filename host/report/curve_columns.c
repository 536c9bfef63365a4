#include "host/report/curve_columns.h"

#include "host/base/text.h"
#include "host/report/report.h"

#include <stdlib.h>
#include <string.h>

enum { NO_COLUMN = MAX_COLUMNS, ROWS_LOOKED_AT = 20 };

/* A first column with one of these names only numbers the rows. */
static const char *const index_names[] = {"index", "Index", "id", "ID", "row", "Row", "Unnamed: 0", NULL};

/* These words in a header show that the columns are not in the usual order. */
static const char *const x_words[] = {"size", "footprint", "stride", "threads", "warps", "working", NULL};
static const char *const y_words[] = {"latency",    "cycles", "time", "cost", "bandwidth",
                                      "throughput", "Bps",    "/s",   "_ns",  NULL};

static bool mentions_any(const char *cell, const char *const *words) {
    for (; *words; words++)
        if (text_mentions(cell, *words))
            return true;
    return false;
}

static bool names_x(const char *cell) {
    return mentions_any(cell, x_words) && !mentions_any(cell, y_words);
}

static size_t first_number(const TextRow *row) {
    size_t column = 0;
    while (column < row->count && !row_number(row, column).valid)
        column++;
    return column < row->count ? column : NO_COLUMN;
}

typedef enum { ROW_OF_TEXT, ROW_OF_DAMAGED_DATA, ROW_OF_DATA } RowKind;

static RowKind kind_of(const TextRow *row, RowReader after) {
    size_t number = first_number(row), filled = 0;
    if (number == NO_COLUMN)
        return ROW_OF_TEXT;
    while (!*row->cells[filled])
        filled++;
    TextRow next;
    if (!rows_next_filled(&after, &next))
        next.count = 0;
    /* A header may hold numbers, as in "size,1,2,4", but then it starts with a word and the next row does
     * not. */
    if (row_numbers(row) >= 2 && (number == filled || !row_number(&next, filled).valid))
        return ROW_OF_DATA;
    /* A row such as "1024,n/a" or "H100,1024," is data with a damaged cell, and must not pass for the header.
     * Its numbers start in its first cell, or where those of the next row do. */
    bool damaged = (row->count > 1 && number == filled) || number == first_number(&next);
    return damaged ? ROW_OF_DAMAGED_DATA : ROW_OF_TEXT;
}

/* The data starts at the first row of two numbers, or at the damaged rows just before it. */
static bool find_data(const char *text, CurveColumns *columns, Error *error) {
    TextRow row, *header = &columns->header;
    RowReader reader = rows_open(text);
    bool started = false;
    for (RowReader before = reader; rows_next(&reader, &row); before = reader) {
        if (row.open_quote)
            return set_error(error, ":%zu: a quotation mark is never closed", row.line);
        if (row.count == 0 || (row.comment && (started || row_numbers(&row) > 0)))
            continue;
        if (!started)
            columns->data = before;
        RowKind kind = kind_of(&row, reader);
        started = kind != ROW_OF_TEXT;
        if (kind == ROW_OF_TEXT && (!row.comment || header->count < 2 || header->comment))
            memcpy(header, &row, offsetof(TextRow, cells) + row.count * sizeof row.cells[0]);
        if (kind != ROW_OF_DATA)
            continue;
        /* Words between spaces, or in a comment, name the columns only if there is one for each. */
        if (header->count < 2 || ((header->comment || reader.separator == ' ') && header->count != row.count))
            header->count = 0;
        columns->width = header->count ? header->count : row.count;
        return true;
    }
    if (text[strspn(text, " \t\n")] == '\0')
        return set_error(error, ": the file is empty");
    return set_error(error,
                     ": no row holds two numbers; a curve is a table with x in column 1 and y in column 2");
}

static bool find_named(Arena *arena, const CurveColumns *columns, const char *wanted, size_t *index,
                       Error *error) {
    Suggestion suggestion = {.typed = wanted};
    for (*index = 0; *index < columns->header.count; ++*index) {
        if (text_equal_ignoring_case(columns->header.cells[*index], wanted))
            return true;
        suggestion_offer(&suggestion, columns->header.cells[*index]);
    }
    char *end = NULL;
    *index = strtoul(wanted, &end, 10) - 1;
    return (!*end && *index < columns->width) ||
           set_error(error, ": none of its %zu columns is '%.60s'%s", columns->width, wanted,
                     suggestion_hint(arena, &suggestion));
}

/* Marks the columns that could be an axis. Several rows decide, so one damaged cell cannot shift them. */
static void find_candidates(const CurveColumns *columns, bool *candidates) {
    RowReader reader = columns->data;
    TextRow row;
    for (int rows = 0; rows < ROWS_LOOKED_AT && rows_next_filled(&reader, &row); rows++)
        for (size_t column = 0; column < row.count; column++)
            candidates[column] |= numeral_read(row.cells[column]).valid;
    for (size_t column = 0; column < columns->header.count; column++) {
        const char *name = columns->header.cells[column];
        bool is_index = column == 0 && (!*name || name_index(index_names, name) >= 0) && columns->width > 2;
        candidates[column] =
            !is_index && (candidates[column] || names_x(name) || mentions_any(name, y_words));
    }
}

static size_t next_candidate(const bool *candidates, size_t column) {
    while (column < NO_COLUMN && !candidates[column])
        column++;
    return column;
}

static size_t guess_x(const TextRow *header, const bool *candidates) {
    size_t first = next_candidate(candidates, 0);
    if (text_equal_ignoring_case(row_cell(header, first), "bytes"))
        return first;
    for (size_t column = first; column < header->count; column++)
        if (candidates[column] && names_x(header->cells[column]))
            return column;
    return first;
}

/* If x comes first, y is the next candidate. Otherwise y must be the only other candidate, or the only one
 * whose name suggests it. */
static size_t guess_y(const TextRow *header, const bool *candidates, size_t x) {
    size_t first = next_candidate(candidates, 0), named = NO_COLUMN, count = 0;
    if (first > x || next_candidate(candidates, first + 1) >= NO_COLUMN)
        return first;
    for (size_t column = first; column < header->count; column++)
        if (candidates[column] && mentions_any(header->cells[column], y_words)) {
            named = column;
            count++;
        }
    return count == 1 ? named : NO_COLUMN;
}

bool curve_columns_find(Arena *arena, const char *text, const char *const wanted[AXES], CurveColumns *columns,
                        Error *error) {
    if (!find_data(text, columns, error))
        return false;
    size_t *index = columns->index;
    bool candidates[NO_COLUMN + 1] = {false};
    find_candidates(columns, candidates);
    for (int axis = X; axis < AXES; axis++) {
        index[axis] = NO_COLUMN;
        if (wanted[axis] && !find_named(arena, columns, wanted[axis], &index[axis], error))
            return false;
    }
    candidates[index[Y]] = false;
    index[X] = wanted[X] ? index[X] : guess_x(&columns->header, candidates);
    candidates[index[X]] = false;
    index[Y] = wanted[Y] ? index[Y] : guess_y(&columns->header, candidates, index[X]);
    return (index[X] != NO_COLUMN && index[Y] != NO_COLUMN && index[X] != index[Y]) ||
           set_error(error, ": it is not clear which two columns are x and y; name them with --x and --y");
}
