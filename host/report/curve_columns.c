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

static size_t first_filled(const TextRow *row) {
    size_t column = 0;
    while (column < row->count && !*row->cells[column])
        column++;
    return column;
}

/* A header may hold numbers, as in "size,1,2,4", but then it starts with a word and the next row does not. */
static bool starts_data(RowReader after, const TextRow *row, TextRow *scratch) {
    size_t first = first_filled(row);
    if (row_numbers(row) < 2)
        return false;
    return row_is_number(row, first) || !rows_next_filled(&after, scratch) || !row_is_number(scratch, first);
}

static size_t first_number(const TextRow *row) {
    size_t column = 0;
    while (column < row->count && !row_is_number(row, column))
        column++;
    return column < row->count ? column : NO_COLUMN;
}

/* A row such as "1024,n/a" or "H100,1024," is data with a damaged cell, and must not pass for the header. Its
 * numbers start in its first cell, or where those of the next row do. */
static bool is_damaged_data(RowReader after, const TextRow *row, TextRow *scratch) {
    size_t first = first_number(row);
    if (first == NO_COLUMN)
        return false;
    return (row->count > 1 && first == first_filled(row)) ||
           (rows_next_filled(&after, scratch) && first == first_number(scratch));
}

/* Leaves `row` as the first row of two numbers. Damaged rows just before it are data too. */
static bool find_data(Arena *arena, const char *text, CurveColumns *columns, TextRow *row, Error *error) {
    TextRow *scratch = ARENA_NEW(arena, TextRow);
    RowReader reader = rows_open(text, row);
    bool started = false;
    for (RowReader before = reader; rows_next(&reader, row); before = reader) {
        if (row->open_quote)
            return set_error(error, ":%zu: a quotation mark is never closed", row->line);
        if (row->count == 0 || (row->comment && (started || row_numbers(row) > 0)))
            continue;
        bool found = !row->comment && starts_data(reader, row, scratch);
        if (found || is_damaged_data(reader, row, scratch)) {
            columns->data = started ? columns->data : before;
            started = true;
        } else if (!row->comment || columns->header.count < 2 || columns->header.comment) {
            memcpy(&columns->header, row, offsetof(TextRow, cells) + row->count * sizeof row->cells[0]);
            started = false;
        }
        if (found)
            return true;
    }
    if (text[strspn(text, " \t\n")] == '\0')
        return set_error(error, ": the file is empty");
    return set_error(error,
                     ": no row holds two numbers; a curve is a table with x in column 1 and y in column 2");
}

/* Returns "KiB" for "size_KiB", "Size (KiB)", "size [KiB]" or "size in KiB", and "" if there is no unit. */
static const char *header_unit(Arena *arena, const char *cell) {
    /* East Asian keyboards type full-width brackets. */
    cell = text_replaced(arena, text_replaced(arena, cell, "\uFF08", "("), "\uFF09", ")");
    char *name = arena_text(arena, cell);
    for (size_t end = strlen(name); end > 0 && strchr(")] ", name[end - 1]); end--)
        name[end - 1] = '\0';
    for (const char *word = name; *word; word++) {
        bool starts_word = word == name || strchr("_-/([ ", word[-1]);
        bool is_rate = word > name && word[-1] == '/' && strlen(word) == 1;
        bool lone_letter = !word[1] && (word == name || !strchr("([", word[-1]));
        if (starts_word && !is_rate && !lone_letter && base_unit_of(word))
            return word;
    }
    return "";
}

static CurveColumn column_at(Arena *arena, const TextRow *header, size_t index) {
    const char *name = row_cell(header, index);
    const char *label = *name ? arena_format(arena, "column %zu (%s)", index + 1, name)
                              : arena_format(arena, "column %zu", index + 1);
    return (CurveColumn){index, label, header_unit(arena, name)};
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
static void find_candidates(const CurveColumns *columns, TextRow *row, bool *candidates) {
    RowReader reader = columns->data;
    Numeral numeral;
    for (int rows = 0; rows < ROWS_LOOKED_AT && rows_next_filled(&reader, row); rows++)
        for (size_t column = 0; column < row->count; column++)
            candidates[column] |= numeral_read(row->cells[column], &numeral);
    for (size_t column = 0; column < columns->header.count; column++) {
        const char *name = columns->header.cells[column];
        bool is_index = column == 0 && (!*name || name_index(index_names, name) >= 0) && columns->width > 2;
        candidates[column] =
            !is_index && (candidates[column] || names_x(name) || mentions_any(name, y_words));
    }
}

static size_t first_candidate(const bool *candidates, size_t taken) {
    size_t column = 0;
    while (column < NO_COLUMN && (!candidates[column] || column == taken))
        column++;
    return column;
}

static size_t guess_x(const TextRow *header, const bool *candidates, size_t y) {
    size_t first = first_candidate(candidates, y);
    if (text_equal_ignoring_case(row_cell(header, first), "bytes"))
        return first;
    for (size_t column = 0; column < header->count; column++)
        if (column != y && names_x(header->cells[column]))
            return column;
    return first;
}

/* If x comes first, y is the next candidate. Otherwise y must be the only other candidate, or the only one
 * whose name suggests it. */
static size_t guess_y(const TextRow *header, const bool *candidates, size_t x) {
    size_t first = first_candidate(candidates, x);
    size_t others = 0;
    size_t named_count = 0;
    size_t named = NO_COLUMN;
    for (size_t column = 0; column < NO_COLUMN; column++) {
        bool is_other = candidates[column] && column != x;
        others += is_other;
        if (is_other && mentions_any(row_cell(header, column), y_words)) {
            named = column;
            named_count++;
        }
    }
    if (first > x || others == 1)
        return first;
    return named_count == 1 ? named : NO_COLUMN;
}

static bool choose_columns(Arena *arena, CurveFile *file, CurveColumns *columns, TextRow *scratch,
                           Error *error) {
    bool candidates[MAX_COLUMNS] = {false};
    find_candidates(columns, scratch, candidates);
    size_t x = NO_COLUMN;
    size_t y = NO_COLUMN;
    if ((file->x_column && !find_named(arena, columns, file->x_column, &x, error)) ||
        (file->y_column && !find_named(arena, columns, file->y_column, &y, error)))
        return false;
    x = file->x_column ? x : guess_x(&columns->header, candidates, y);
    y = file->y_column ? y : guess_y(&columns->header, candidates, x);
    if (x == NO_COLUMN || y == NO_COLUMN || x == y)
        return set_error(error,
                         ": it is not clear which two columns are x and y; name them with --x and --y");
    columns->x = column_at(arena, &columns->header, x);
    columns->y = column_at(arena, &columns->header, y);
    if ((!file->x_column && x != 0) || (!file->y_column && y != 1))
        LIST_ADD(arena, file->notices,
                 arena_format(arena, "x is %s and y is %s; --x and --y choose others", columns->x.label,
                              columns->y.label));
    return true;
}

bool curve_columns_find(Arena *arena, const char *text, CurveFile *file, CurveColumns *columns,
                        Error *error) {
    TextRow *first = ARENA_NEW(arena, TextRow);
    TextRow *header = &columns->header;
    if (!find_data(arena, text, columns, first, error))
        return false;
    /* Words between spaces, or in a comment, name the columns only if there is one for each. */
    bool loose = header->comment || columns->data.separator == ' ';
    if (header->count < 2 || (loose && header->count != first->count))
        header->count = 0;
    columns->width = header->count ? header->count : first->count;
    return choose_columns(arena, file, columns, first, error);
}
