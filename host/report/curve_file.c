/* Cells are gathered first and turned into values afterwards, because what "1,024" or "33 ns" means depends
 * on the rest of the file. */
#include "host/report/curve_file.h"

#include "host/base/texts.h"
#include "host/report/curve_columns.h"
#include "host/report/text_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* This is far beyond any size, time or rate, and small enough that sums of squares stay finite. */
static const double LARGEST_VALUE = 1e30;

typedef struct {
    double with_decimal_point, with_decimal_comma;
    double factor; /* Converts to the base unit; 0 if the cell has no unit. */
} CurveCell;

/* What the header and the cells of one column have shown so far. */
typedef struct {
    const char *label; /* Names the column in messages, as in "column 2 (latency_ns)". */
    const char *header_unit, *base_unit, *first_unit;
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
    size_t count, rows_without_y, footer_line;
    bool point_proved, comma_proved;
    bool total_is_label; /* The first row is labelled "total", so that word does not mark a footer. */
} CurveReader;

static const char *const missing_values[] = {"",     "-",   "--",   "\u2013", "\u2014", "NA", "N/A",
                                             "#N/A", "NaN", "-nan", "null",   "None",   NULL};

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

static ColumnSurvey survey_of(Arena *arena, const TextRow *header, size_t index) {
    const char *name = row_cell(header, index);
    return (ColumnSurvey){arena_format(arena, *name ? "column %zu (%s)" : "column %zu%s", index + 1, name),
                          header_unit(arena, name)};
}

static bool read_cell(CurveReader *reader, const TextRow *row, int axis, Error *error) {
    ColumnSurvey *survey = &reader->surveys[axis];
    const char *text = row_cell(row, reader->columns.index[axis]);
    Numeral numeral = row_number(row, reader->columns.index[axis]);
    if (!*text)
        return set_error(error, ":%zu: %s is empty", row->line, survey->label);
    const char *fault = !numeral.valid                   ? "not a number with a known unit or none"
                        : numeral.with_decimal_point < 0 ? "negative"
                        : numeral.with_decimal_point > LARGEST_VALUE ? "too large"
                                                                     : NULL;
    if (fault)
        return set_error(error, ":%zu: %s holds '%s', which is %s", row->line, survey->label, text, fault);
    if (*numeral.unit && !survey->base_unit) {
        survey->base_unit = base_unit_of(numeral.unit);
        survey->first_unit = arena_text(reader->arena, numeral.unit);
        survey->first_factor = unit_factor(numeral.unit, survey->base_unit);
    }
    double factor = *numeral.unit ? unit_factor(numeral.unit, survey->base_unit) : 0;
    survey->mixed_units |= factor > 0 && factor != survey->first_factor;
    reader->cells[reader->count][axis] =
        (CurveCell){numeral.with_decimal_point, numeral.with_decimal_comma, factor};
    reader->point_proved |= numeral.proves_point;
    reader->comma_proved |= numeral.proves_comma;
    if (numeral.ambiguous && !survey->ambiguous_cell) {
        survey->ambiguous_cell = arena_text(reader->arena, text);
        survey->ambiguous_line = row->line;
    }
    return !isnan(factor) || set_error(error, ":%zu: %s holds '%s', but earlier rows are in %s", row->line,
                                       survey->label, text, survey->first_unit);
}

static bool repeats_header(const TextRow *row, const TextRow *header) {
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
    const char *x = row_cell(row, reader->columns.index[X]);
    bool starts_like_number = *x && strchr("0123456789+-.", *x);
    return !starts_like_number && (*x || row_numbers(row) == 0);
}

static bool check_shape(const CurveColumns *columns, const TextRow *row, Error *error) {
    bool has_header = columns->header.count > 0;
    bool commas = columns->data.separator == ',';
    size_t needed = columns->index[columns->index[X] > columns->index[Y] ? X : Y] + 1;
    if (row->ends_file && row->count < columns->width && row->count <= needed)
        return set_error(error, ":%zu: the file ends in the middle of a row, so it seems truncated",
                         row->line);
    /* Between commas or spaces, a number that was split in two would silently shift the columns. */
    bool extra_number = row_number(row, columns->width).valid;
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
    if (row->count == 0 || row->comment || repeats_header(row, &reader->columns.header))
        return true;
    if (row->too_wide)
        return set_error(error, ":%zu: more than the limit of %d columns", row->line, MAX_COLUMNS);
    if (is_footer(reader, row)) {
        reader->footer_line = reader->footer_line ? reader->footer_line : row->line;
        return true;
    }
    if (reader->footer_line)
        return set_error(error,
                         ":%zu: text in the middle of the numbers; start a comment with '#', and give "
                         "each curve a file of its own",
                         reader->footer_line);
    if (!check_shape(&reader->columns, row, error))
        return false;
    if (reader->count == CURVE_ROW_LIMIT)
        return set_error(error, ":%zu: more than the limit of %d rows", row->line, CURVE_ROW_LIMIT);
    if (word_index(missing_values, row_cell(row, reader->columns.index[Y])) >= 0 &&
        row_number(row, reader->columns.index[X]).valid) {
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
    if (!survey->ambiguous_cell || reader->point_proved != reader->comma_proved)
        return true;
    bool continental = axis == X && reader->columns.data.separator == ';';
    if (!reader->point_proved && !continental && !strchr(survey->ambiguous_cell, ','))
        return true;
    return set_error(error,
                     ":%zu: '%s' in %s is ambiguous: its mark may group thousands or start decimals; "
                     "save the file with decimal points and no thousands separators",
                     survey->ambiguous_line, survey->ambiguous_cell, survey->label);
}

/* Sizes on the x axis become bytes. Values of y stay as written, unless their column mixes units. */
static double value_of(const CurveReader *reader, size_t row, int axis) {
    const ColumnSurvey *survey = &reader->surveys[axis];
    CurveCell cell = reader->cells[row][axis];
    double number = reader->comma_proved ? cell.with_decimal_comma : cell.with_decimal_point;
    if (axis == Y && !survey->mixed_units)
        return number;
    double factor =
        cell.factor > 0 ? cell.factor : unit_factor(survey->header_unit, text_or(survey->base_unit, "B"));
    return isnan(factor) ? number : number * factor;
}

static int compare_points(const void *left, const void *right) {
    const CurvePoint *a = left, *b = right;
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->y > b->y) - (a->y < b->y);
}

static Curve pooled_curve(const CurveReader *reader) {
    CurvePoint *points = ARENA_ARRAY(reader->arena, CurvePoint, reader->count);
    for (size_t i = 0; i < reader->count; i++)
        points[i] = (CurvePoint){.x = value_of(reader, i, X), .y = value_of(reader, i, Y)};
    qsort(points, reader->count, sizeof *points, compare_points);
    Curve curve = {points, 0};
    for (size_t first = 0, end = 0; first < reader->count; first = end) {
        while (end < reader->count && points[end].x == points[first].x)
            end++;
        double y = points[(first + end - 1) / 2].y / 2 + points[(first + end) / 2].y / 2;
        points[curve.count++] = (CurvePoint){points[first].x, y, y, y};
    }
    return curve;
}

static void add_notices(const CurveReader *reader, CurveFile *file) {
    Arena *arena = reader->arena;
    const size_t *index = reader->columns.index;
    const char *x = reader->surveys[X].label, *y = reader->surveys[Y].label;
    if ((!file->x_column && index[X] != 0) || (!file->y_column && index[Y] != 1))
        texts_add(arena, &file->notices, "x is %s and y is %s; --x and --y choose others", x, y);
    if (reader->rows_without_y)
        texts_add(arena, &file->notices, "rows skipped for lack of a value in %s: %zu", y,
                  reader->rows_without_y);
    if (reader->footer_line)
        texts_add(arena, &file->notices, "the text from line %zu on is not data, and is skipped",
                  reader->footer_line);
    if (file->curve.count < reader->count)
        texts_add(arena, &file->notices, "rows with the same x are pooled into their median");
}

static bool read_curve(Arena *arena, const char *text, CurveFile *file, Error *error) {
    CurveReader reader = {.arena = arena};
    CurveColumns *columns = &reader.columns;
    if (!curve_columns_find(arena, text, (const char *[]){file->x_column, file->y_column}, columns, error))
        return false;
    for (int axis = X; axis < AXES; axis++)
        reader.surveys[axis] = survey_of(arena, &columns->header, columns->index[axis]);
    for (TextRow row; rows_next(&columns->data, &row);)
        if (!read_row(&reader, &row, error))
            return false;
    if (!check_unambiguous(&reader, X, error) || !check_unambiguous(&reader, Y, error))
        return false;
    file->curve = pooled_curve(&reader);
    add_notices(&reader, file);
    const ColumnSurvey *y = &reader.surveys[Y];
    file->y_unit = y->mixed_units ? y->base_unit : text_or(y->first_unit, y->header_unit);
    if (*file->y_unit == '\xB5') /* The unit is printed, so Latin-1's micro sign becomes UTF-8's. */
        file->y_unit = "\u00B5s";
    return file->curve.count >= 2 ||
           set_error(error, ": %s has fewer than two different values, so this is not a curve",
                     reader.surveys[X].label);
}

bool curve_file_parse(Arena *arena, const char *name, const char *text, CurveFile *file, Error *error) {
    if (read_curve(arena, text, file, error))
        return true;
    const char *hint = " (the file is not UTF-8; if that is the cause, save it as UTF-8)";
    return set_error(error, "%s%s%s", name, error->message, find_stray_byte(text) ? hint : "");
}
