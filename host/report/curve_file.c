/* Cells are gathered first and turned into values afterwards, because what "1,024" or "33 ns" means depends
 * on the rest of the file. */
#include "host/report/curve_file.h"

#include "host/base/text.h"
#include "host/report/curve_columns.h"
#include "host/report/text_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { X, Y, AXES };
/* Far beyond any size, time or rate, and small enough that sums of squares stay finite. */
static const double LARGEST_VALUE = 1e30;

typedef struct {
    double with_decimal_point, with_decimal_comma;
    double factor; /* To the base unit; 0 if the cell has no unit. */
} Cell;

/* What the cells of one column have shown so far. */
typedef struct {
    Column column;
    const char *base_unit, *first_unit;
    double first_factor;
    bool mixed_units;
    const char *ambiguous_cell;
    size_t ambiguous_line;
} Survey;

typedef struct {
    Arena *arena;
    CurveColumns columns;
    Survey surveys[AXES];
    Cell (*cells)[AXES];
    size_t count;
    bool shown[MARK_COMMA + 1];
    size_t rows_without_y, footer_line;
} Reading;

static bool is_missing(const char *cell) {
    static const char *const forms[] = {"",    "-",    "--",  "\u2013", "\u2014", "NA",
                                        "N/A", "#N/A", "NaN", "-nan",   "null",   "None"};
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (strcasecmp(cell, forms[i]) == 0)
            return true;
    return false;
}

static bool note_unit(Reading *reading, Survey *survey, const char *written, Cell *cell) {
    if (!*written)
        return true;
    const char *base_unit = survey->base_unit ? survey->base_unit : base_unit_of(written);
    cell->factor = unit_factor(written, base_unit);
    if (!survey->base_unit) {
        survey->base_unit = base_unit;
        survey->first_unit = arena_text(reading->arena, written);
        survey->first_factor = cell->factor;
    }
    survey->mixed_units |= cell->factor != survey->first_factor;
    return !isnan(cell->factor);
}

static bool read_cell(Reading *reading, const Row *row, int axis, Error *error) {
    Survey *survey = &reading->surveys[axis];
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
    Cell *cell = &reading->cells[reading->count][axis];
    *cell = (Cell){numeral.with_decimal_point, numeral.with_decimal_comma, 0};
    if (!note_unit(reading, survey, numeral.unit, cell))
        return set_error(error, ":%zu: %s holds '%s', but earlier rows are in %s", row->line, label, text,
                         survey->first_unit);
    reading->shown[numeral.shows] = true;
    if (numeral.ambiguous && !survey->ambiguous_cell) {
        survey->ambiguous_cell = arena_text(reading->arena, text);
        survey->ambiguous_line = row->line;
    }
    return true;
}

static bool repeats_header(const Reading *reading, const Row *row) {
    const Row *header = &reading->columns.header;
    for (size_t column = 0; column < header->count; column++)
        if (!text_equal(header->cells[column], row_cell(row, column)))
            return false;
    return header->count > 0;
}

/* A total or a closing remark. A damaged number such as "1O24" is not one. */
static bool is_footer(const Reading *reading, const Row *row) {
    const char *x = row_cell(row, reading->columns.x.index);
    bool starts_like_number = *x && strchr("0123456789+-.", *x);
    return !starts_like_number && (*x || row_numbers(row) == 0);
}

static bool check_shape(const Reading *reading, const Row *row, Error *error) {
    const CurveColumns *columns = &reading->columns;
    bool has_header = columns->header.count > 0;
    bool commas = columns->data.separator == ',';
    size_t needed = (columns->x.index > columns->y.index ? columns->x.index : columns->y.index) + 1;
    if (reading->footer_line)
        return set_error(error,
                         ":%zu: text in the middle of the numbers; start a comment with '#', and give "
                         "each curve a file of its own",
                         reading->footer_line);
    if (row->ends_file && row->count < columns->width && row->count <= needed)
        return set_error(error, ":%zu: the file ends in the middle of a row, so it seems truncated",
                         row->line);
    /* Between commas or spaces, a number that was split in two would silently shift the columns. */
    Numeral numeral;
    bool extra_number = row->count > columns->width && cell_number(row->cells[columns->width], &numeral);
    bool short_row = !has_header && row->count >= needed && row->count < columns->width;
    if ((commas || columns->data.separator == ' ') && (extra_number || short_row))
        return set_error(error, ":%zu: %zu cells, where the %s has %zu%s", row->line, row->count,
                         has_header ? "header" : "first row", columns->width,
                         commas ? "; if numbers hold commas, quote them or separate cells with semicolons"
                                : "");
    return true;
}

static bool read_row(Reading *reading, const Row *row, Error *error) {
    if (row->open_quote)
        return set_error(error, ":%zu: a quotation mark is never closed", row->line);
    if (row->count == 0 || row->comment || repeats_header(reading, row))
        return true;
    if (row->too_wide)
        return set_error(error, ":%zu: more than the limit of %d columns", row->line, MAX_COLUMNS);
    if (is_footer(reading, row)) {
        reading->footer_line = reading->footer_line ? reading->footer_line : row->line;
        return true;
    }
    if (!check_shape(reading, row, error))
        return false;
    if (reading->count == CURVE_ROW_LIMIT)
        return set_error(error, ":%zu: more than the limit of %d rows", row->line, CURVE_ROW_LIMIT);
    Numeral x;
    if (is_missing(row_cell(row, reading->columns.y.index)) &&
        cell_number(row_cell(row, reading->columns.x.index), &x)) {
        reading->rows_without_y++;
        return true;
    }
    reading->cells = arena_grow(reading->arena, reading->cells, reading->count, sizeof reading->cells[0]);
    if (!read_cell(reading, row, X, error) || !read_cell(reading, row, Y, error))
        return false;
    reading->count++;
    return true;
}

/* Other numbers in the file settle what "1,024" means. Failing that a point is a decimal point, except in
 * the x column of a file with semicolons, which is how "1.024" for 1024 is written. */
static bool settle_mark(const Reading *reading, int axis, DecimalMark *mark, Error *error) {
    const Survey *survey = &reading->surveys[axis];
    bool point = reading->shown[MARK_POINT];
    bool comma = reading->shown[MARK_COMMA];
    *mark = comma ? MARK_COMMA : MARK_POINT;
    if (!survey->ambiguous_cell || point != comma)
        return true;
    bool continental = axis == X && reading->columns.data.separator == ';';
    if (!point && !continental && !strchr(survey->ambiguous_cell, ','))
        return true;
    return set_error(error,
                     ":%zu: '%s' in %s is ambiguous: its mark may group thousands or start decimals; "
                     "save the file with decimal points and no thousands separators",
                     survey->ambiguous_line, survey->ambiguous_cell, survey->column.label);
}

/* Sizes on the x axis become bytes. Other values stay as written, unless their column mixes units. */
static double value_of(const Survey *survey, int axis, Cell cell, DecimalMark mark, double header_factor) {
    double number = mark == MARK_COMMA ? cell.with_decimal_comma : cell.with_decimal_point;
    if (axis == Y && !survey->mixed_units)
        return number;
    return number * (cell.factor > 0 ? cell.factor : header_factor);
}

static double header_factor(const Survey *survey) {
    const char *base_unit = survey->base_unit ? survey->base_unit : "B";
    double factor = unit_factor(survey->column.unit, base_unit);
    return isnan(factor) ? 1 : factor;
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

static bool make_curve(const Reading *reading, CurveFile *file, Error *error) {
    const Survey *x = &reading->surveys[X];
    const Survey *y = &reading->surveys[Y];
    DecimalMark marks[AXES];
    if (!settle_mark(reading, X, &marks[X], error) || !settle_mark(reading, Y, &marks[Y], error))
        return false;
    double factors[AXES] = {header_factor(x), header_factor(y)};
    Curve rows = {ARENA_ARRAY(reading->arena, CurvePoint, reading->count), reading->count};
    for (size_t i = 0; i < rows.count; i++) {
        rows.points[i].x = value_of(x, X, reading->cells[i][X], marks[X], factors[X]);
        rows.points[i].y = value_of(y, Y, reading->cells[i][Y], marks[Y], factors[Y]);
    }
    file->curve = sorted_and_pooled(rows);
    file->y_unit = y->mixed_units ? y->base_unit : y->first_unit ? y->first_unit : y->column.unit;
    if (*file->y_unit == '\xB5') /* The unit is printed, so Latin-1's micro sign becomes UTF-8's. */
        file->y_unit = "\u00B5s";
    return file->curve.count >= 2 ||
           set_error(error, ": %s has fewer than two different values, so this is not a curve",
                     x->column.label);
}

static void add_notices(const Reading *reading, CurveFile *file) {
    Arena *arena = reading->arena;
    if (reading->rows_without_y)
        LIST_ADD(arena, file->notices,
                 arena_format(arena, "rows skipped for lack of a value in %s: %zu", reading->columns.y.label,
                              reading->rows_without_y));
    if (reading->footer_line)
        LIST_ADD(arena, file->notices,
                 arena_format(arena, "the text from line %zu on is not data, and is skipped",
                              reading->footer_line));
    if (file->curve.count < reading->count)
        LIST_ADD(arena, file->notices, "rows with the same x are pooled into their median");
}

static bool read_curve(Reading *reading, const char *text, CurveFile *file, Error *error) {
    if (!curve_columns_find(reading->arena, text, file, &reading->columns, error))
        return false;
    reading->surveys[X].column = reading->columns.x;
    reading->surveys[Y].column = reading->columns.y;
    Row *row = ARENA_NEW(reading->arena, Row);
    while (rows_next(&reading->columns.data, row))
        if (!read_row(reading, row, error))
            return false;
    if (!make_curve(reading, file, error))
        return false;
    add_notices(reading, file);
    return true;
}

bool curve_file_parse(Arena *arena, const char *name, const char *text, CurveFile *file, Error *error) {
    Reading *reading = ARENA_NEW(arena, Reading);
    reading->arena = arena;
    return read_curve(reading, text, file, error) ||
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
