#include "host/report/delimited.h"

#include "host/base/text.h"

#include <ctype.h>
#include <string.h>

/* The separator is chosen from this many rows, enough to pass any title and outvote ambiguous rows. */
enum { ROWS_THAT_VOTE = 2000 };

const char *row_cell(const TextRow *row, size_t column) {
    return column < row->count ? row->cells[column] : "";
}

Numeral row_number(const TextRow *row, size_t column) {
    Numeral numeral = numeral_read(row_cell(row, column));
    numeral.valid = numeral.valid && (!*numeral.unit || base_unit_of(numeral.unit));
    return numeral;
}

size_t row_numbers(const TextRow *row) {
    size_t count = 0;
    for (size_t column = 0; column < row->count; column++)
        count += row_number(row, column).valid;
    return count;
}

static bool is_separator(const RowReader *reader, char character) {
    return reader->separator == ' ' ? isblank((unsigned char)character) : character == reader->separator;
}

static void append(char *cell, size_t *length, char character) {
    if (*length < LONGEST_CELL)
        cell[(*length)++] = character;
}

static void read_quoted(RowReader *reader, TextRow *row, char *cell, size_t *length) {
    for (reader->at++; *reader->at; reader->at++) {
        if (*reader->at == '"' && *++reader->at != '"')
            return;
        reader->lines_read += *reader->at == '\n';
        append(cell, length, *reader->at);
    }
    row->open_quote = true;
}

/* Reads one cell, and returns whether another follows in the row. */
static bool read_cell(RowReader *reader, TextRow *row, char *cell) {
    size_t length = 0;
    reader->at += strspn(reader->at, reader->separator == '\t' ? " " : " \t");
    /* Spreadsheets keep a number as text by writing ="1024" or '1024. */
    reader->at += text_starts_with(reader->at, "=\"") || *reader->at == '\'';
    if (*reader->at == '"' && !row->comment)
        read_quoted(reader, row, cell, &length);
    bool remark = false;
    for (; *reader->at && *reader->at != '\n' && (remark || !is_separator(reader, *reader->at));
         reader->at++) {
        remark |= *reader->at == '#' && row->count + length > 0 && isblank((unsigned char)reader->at[-1]);
        if (!remark)
            append(cell, &length, *reader->at);
    }
    while (length > 0 && (isblank((unsigned char)cell[length - 1]) || cell[length - 1] == '\''))
        length--;
    cell[length] = '\0';
    if (!is_separator(reader, *reader->at))
        return false;
    reader->at++;
    return true;
}

/* Where spaces separate cells, joins a unit to the cell before it, as in "32 KiB" and "size (KiB)". */
static bool join_unit(TextRow *row, const char *cell) {
    char *previous = row->cells[row->count - 1];
    Numeral numeral = numeral_read(previous);
    size_t length = strlen(previous);
    bool belongs = *cell == '(' || *cell == '[' || (base_unit_of(cell) && numeral.valid && !*numeral.unit);
    if (!belongs || length + 1 + strlen(cell) > LONGEST_CELL)
        return false;
    previous[length] = ' ';
    memcpy(previous + length + 1, cell, strlen(cell) + 1);
    return true;
}

bool rows_next(RowReader *reader, TextRow *row) {
    for (; *reader->at == '\n'; reader->at++)
        reader->lines_read++;
    if (!*reader->at)
        return false;
    row->line = reader->lines_read + 1;
    row->count = 0;
    row->too_wide = row->open_quote = false;
    const char *start = reader->at + strspn(reader->at, " \t");
    row->comment = (*start == '#' && !text_starts_with(start, "#N/A")) || text_starts_with(start, "//");
    if (row->comment)
        reader->at = start + strspn(start, "#/");
    char after_rule = start[strspn(start, "-=+|:,; \t")];
    size_t filled = 0;
    for (bool more = true; more;) {
        char cell[LONGEST_CELL + 1];
        more = read_cell(reader, row, cell);
        if (reader->separator == ' ' && row->count > 0 && !row->too_wide && join_unit(row, cell))
            continue;
        if (row->count == MAX_COLUMNS) {
            row->too_wide |= *cell != '\0';
            continue;
        }
        memcpy(row->cells[row->count++], cell, strlen(cell) + 1);
        filled = *cell ? row->count : filled;
    }
    row->count = after_rule == '\n' || !after_rule ? 0 : filled;
    row->ends_file = !*reader->at;
    reader->at += !row->ends_file;
    reader->lines_read++;
    return true;
}

bool rows_next_filled(RowReader *reader, TextRow *row) {
    while (rows_next(reader, row))
        if (row->count > 0 && !row->comment)
            return true;
    return false;
}

RowReader rows_open(const char *text) {
    TextRow row;
    RowReader best = {text, 0, ','};
    size_t max_votes = 0;
    /* A tie goes to the earlier separator, because "1,5;33,2" also splits at its commas. */
    for (const char *separator = "\t;|, "; *separator; separator++) {
        RowReader candidate = {text, 0, *separator};
        size_t votes = 0;
        for (size_t rows = 0; rows < ROWS_THAT_VOTE && rows_next_filled(&candidate, &row); rows++)
            votes += row_numbers(&row) >= 2;
        if (votes > max_votes) {
            max_votes = votes;
            best.separator = *separator;
        }
    }
    return best;
}
