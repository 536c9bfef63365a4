/* Cells are gathered first and turned into values afterwards, because what "1,024" or "33 ns" means depends
 * on the rest of the file. */
#include "host/report/curve_file.h"

#include "host/base/text.h"
#include "host/report/curve_columns.h"
#include "host/report/text_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { X, Y, AXES };
/* This is far beyond any size, time or rate, and small enough that sums of squares stay finite. */
static const double LARGEST_VALUE = 1e30;

typedef struct {
    double with_decimal_point, with_decimal_comma;
    double factor; /* Converts to the base unit; 0 if the cell has no unit. */
} CurveCell;

/* What the cells of one column have shown so far. */
typedef struct {
    CurveColumn column;
    const char *base_unit, *first_unit;
    double first_factor;
    bool mixed_units;
    const char *ambiguous_cell;
    size_t ambiguous_line;
} ColumnSurvey;

typedef struct {
    Arena *arena;
    CurveColumns columns;
    ColumnSurvey surveys[AXES];
    CurveCell (*cells)[AXES];
    size_t count;
    bool shown[MARK_COMMA + 1];
    size_t rows_without_y, footer_line;
    bool total_is_label; /* The first row is labelled "total", so that word does not mark a footer. */
} CurveReader;

static const char *const missing_values[] = {"",     "-",   "--",   "\u2013", "\u2014", "NA", "N/A",
                                             "#N/A", "NaN", "-nan", "null",   "None",   NULL};

static bool note_unit(CurveReader *reader, ColumnSurvey *survey, const char *written, CurveCell *cell) {
    if (!*written)
        return true;
    const char *base_unit = survey->base_unit ? survey->base_unit : base_unit_of(written);
    cell->factor = unit_factor(written, base_unit);
    if (!survey->base_unit) {
        survey->base_unit = base_unit;
        survey->first_unit = arena_text(reader->arena, written);
        survey->first_factor = cell->factor;
    }
    survey->mixed_units |= cell->factor != survey->first_factor;
    return !isnan(cell->factor);
}

static bool read_cell(CurveReader *reader, const TextRow *row, int axis, Error *error) {
    ColumnSurvey *survey = &reader->surveys[axis];
    const char *text = row_cell(row, survey->column.index);
    const char *label = survey->column.label;
    Numeral numeral;
    if (!*text)
        return set_error(error, ":%zu: %s is empty", row->line, label);
    if (!cell_number(text, &numeral))
        return set_error(error, ":%zu: %s holds '%s', which is not a number with a known unit or none",
                         row->line, label, text);
    if (numeral.with_decimal_point < 0 || numeral.with_decimal_point > LARGEST_VALUE)
        return set_error(error, ":%zu: %s holds '%s', which is %s", row->line, label, text,
                         numeral.with_decimal_point < 0 ? "negative" : "too large");
    CurveCell *cell = &reader->cells[reader->count][axis];
    *cell = (CurveCell){numeral.with_decimal_point, numeral.with_decimal_comma, 0};
    if (!note_unit(reader, survey, numeral.unit, cell))
        return set_error(error, ":%zu: %s holds '%s', but earlier rows are in %s", row->line, label, text,
                         survey->first_unit);
    reader->shown[numeral.shows] = true;
    if (numeral.ambiguous && !survey->ambiguous_cell) {
        survey->ambiguous_cell = arena_text(reader->arena, text);
        survey->ambiguous_line = row->line;
    }
    return true;
}

static bool repeats_header(const CurveReader *reader, const TextRow *row) {
    const TextRow *header = &reader->columns.header;
    for (size_t column = 0; column < header->count; column++)
        if (!text_equal(header->cells[column], row_cell(row, column)))
            return false;
    return header->count > 0;
}

/* A footer is a total or a closing remark. A damaged number such as "1O24" is not one. */
static bool is_footer(CurveReader *reader, const TextRow *row) {
    bool is_total = text_starts_with_ignoring_case(row_cell(row, 0), "total");
    reader->total_is_label |= is_total && reader->count == 0;
    if (is_total && !reader->total_is_label)
        return true;
    const char *x = row_cell(row, reader->columns.x.index);
    bool starts_like_number = *x && strchr("0123456789+-.", *x);
    return !starts_like_number && (*x || row_numbers(row) == 0);
}

static bool check_shape(const CurveReader *reader, const TextRow *row, Error *error) {
    const CurveColumns *columns = &reader->columns;
    bool has_header = columns->header.count > 0;
    bool commas = columns->data.separator == ',';
    size_t needed = (columns->x.index > columns->y.index ? columns->x.index : columns->y.index) + 1;
    if (reader->footer_line)
        return set_error(error,
                         ":%zu: text in the middle of the numbers; start a comment with '#', and give "
                         "each curve a file of its own",
                         reader->footer_line);
    if (row->ends_file && row->count < columns->width && row->count <= needed)
        return set_error(error, ":%zu: the file ends in the middle of a row, so it seems truncated",
                         row->line);
    /* Between commas or spaces, a number that was split in two would silently shift the columns. */
    bool extra_number = row_is_number(row, columns->width);
    bool short_row = !has_header && row->count >= needed && row->count < columns->width;
    if ((commas || columns->data.separator == ' ') && (extra_number || short_row))
        return set_error(error, ":%zu: %zu cells, where the %s has %zu%s", row->line, row->count,
                         has_header ? "header" : "first row", columns->width,
                         commas ? "; if numbers hold commas, quote them or separate cells with semicolons"
                                : "");
    return true;
}

static bool read_row(CurveReader *reader, const TextRow *row, Error *error) {
    if (row->open_quote)
        return set_error(error, ":%zu: a quotation mark is never closed", row->line);
    if (row->count == 0 || row->comment || repeats_header(reader, row))
        return true;
    if (row->too_wide)
        return set_error(error, ":%zu: more than the limit of %d columns", row->line, MAX_COLUMNS);
    if (is_footer(reader, row)) {
        reader->footer_line = reader->footer_line ? reader->footer_line : row->line;
        return true;
    }
    if (!check_shape(reader, row, error))
        return false;
    if (reader->count == CURVE_ROW_LIMIT)
        return set_error(error, ":%zu: more than the limit of %d rows", row->line, CURVE_ROW_LIMIT);
    if (word_index(missing_values, row_cell(row, reader->columns.y.index)) >= 0 &&
        row_is_number(row, reader->columns.x.index)) {
        reader->rows_without_y++;
        return true;
    }
    reader->cells = arena_grow(reader->arena, reader->cells, reader->count, sizeof reader->cells[0]);
    if (!read_cell(reader, row, X, error) || !read_cell(reader, row, Y, error))
        return false;
    reader->count++;
    return true;
}

/* Other numbers in the file decide what "1,024" means. Without them a point is a decimal point, except in the
 * x column of a file with semicolons, where "1.024" may well mean 1024. */
static bool check_unambiguous(const CurveReader *reader, int axis, Error *error) {
    const ColumnSurvey *survey = &reader->surveys[axis];
    bool point = reader->shown[MARK_POINT];
    bool comma = reader->shown[MARK_COMMA];
    if (!survey->ambiguous_cell || point != comma)
        return true;
    bool continental = axis == X && reader->columns.data.separator == ';';
    if (!point && !continental && !strchr(survey->ambiguous_cell, ','))
        return true;
    return set_error(error,
                     ":%zu: '%s' in %s is ambiguous: its mark may group thousands or start decimals; "
                     "save the file with decimal points and no thousands separators",
                     survey->ambiguous_line, survey->ambiguous_cell, survey->column.label);
}

/* Sizes on the x axis become bytes. Values of y stay as written, unless their column mixes units. */
static double value_of(const CurveReader *reader, size_t row, int axis) {
    const ColumnSurvey *survey = &reader->surveys[axis];
    CurveCell cell = reader->cells[row][axis];
    double number = reader->shown[MARK_COMMA] ? cell.with_decimal_comma : cell.with_decimal_point;
    if (axis == Y && !survey->mixed_units)
        return number;
    double factor = cell.factor > 0
                        ? cell.factor
                        : unit_factor(survey->column.unit, survey->base_unit ? survey->base_unit : "B");
    return isnan(factor) ? number : number * factor;
}

static int compare_points(const void *left, const void *right) {
    const CurvePoint *a = left;
    const CurvePoint *b = right;
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->y > b->y) - (a->y < b->y);
}

static Curve sorted_and_pooled(Curve rows) {
    qsort(rows.points, rows.count, sizeof rows.points[0], compare_points);
    Curve curve = {rows.points, 0};
    for (size_t first = 0, end = 0; first < rows.count; first = end) {
        double x = rows.points[first].x;
        while (end < rows.count && rows.points[end].x == x)
            end++;
        double y = rows.points[(first + end - 1) / 2].y / 2 + rows.points[(first + end) / 2].y / 2;
        curve.points[curve.count++] = (CurvePoint){x, y, y, y};
    }
    return curve;
}

static void add_notices(const CurveReader *reader, CurveFile *file) {
    Arena *arena = reader->arena;
    if (reader->rows_without_y)
        LIST_ADD(arena, file->notices,
                 arena_format(arena, "rows skipped for lack of a value in %s: %zu", reader->columns.y.label,
                              reader->rows_without_y));
    if (reader->footer_line)
        LIST_ADD(arena, file->notices,
                 arena_format(arena, "the text from line %zu on is not data, and is skipped",
                              reader->footer_line));
    if (file->curve.count < reader->count)
        LIST_ADD(arena, file->notices, "rows with the same x are pooled into their median");
}

static bool make_curve(const CurveReader *reader, CurveFile *file, Error *error) {
    const ColumnSurvey *y = &reader->surveys[Y];
    if (!check_unambiguous(reader, X, error) || !check_unambiguous(reader, Y, error))
        return false;
    Curve rows = {ARENA_ARRAY(reader->arena, CurvePoint, reader->count), reader->count};
    for (size_t i = 0; i < rows.count; i++)
        rows.points[i] = (CurvePoint){.x = value_of(reader, i, X), .y = value_of(reader, i, Y)};
    file->curve = sorted_and_pooled(rows);
    add_notices(reader, file);
    file->y_unit = y->mixed_units ? y->base_unit : y->first_unit ? y->first_unit : y->column.unit;
    if (*file->y_unit == '\xB5') /* The unit is printed, so Latin-1's micro sign becomes UTF-8's. */
        file->y_unit = "\u00B5s";
    return file->curve.count >= 2 ||
           set_error(error, ": %s has fewer than two different values, so this is not a curve",
                     reader->columns.x.label);
}

static bool read_curve(CurveReader *reader, const char *text, CurveFile *file, Error *error) {
    if (!curve_columns_find(reader->arena, text, file, &reader->columns, error))
        return false;
    reader->surveys[X].column = reader->columns.x;
    reader->surveys[Y].column = reader->columns.y;
    TextRow *row = ARENA_NEW(reader->arena, TextRow);
    while (rows_next(&reader->columns.data, row))
        if (!read_row(reader, row, error))
            return false;
    return make_curve(reader, file, error);
}

bool curve_file_parse(Arena *arena, const char *name, const char *text, CurveFile *file, Error *error) {
    CurveReader *reader = ARENA_NEW(arena, CurveReader);
    reader->arena = arena;
    return read_curve(reader, text, file, error) ||
           set_error(error, "%s%s%s", name, error->message,
                     find_stray_byte(text)
                         ? " (the file is not UTF-8; if that is the cause, save it as UTF-8)"
                         : "");
}

bool curve_file_load(Arena *arena, const char *path, CurveFile *file, Error *error) {
    char *text = read_text_file(path, CURVE_SIZE_LIMIT, error);
    bool ok = text && curve_file_parse(arena, path, text, file, error);
    free(text);
    return ok;
}
