/* The text format, which is also the screen that ends a run. It is safe for a terminal, and coloured on
 * request. */
#include "host/render/document.h"
#include "host/render/formats.h"
#include "host/render/wrap.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { SCREEN_COLUMNS = 100, INDENT = 2 };

typedef struct {
    FILE *out;
    Arena *arena;
    bool colour;
    size_t pending; /* Spaces not yet written, so that no line ends with any. */
} Terminal;

/* Select Graphic Rendition codes; NULL is the terminal's own. */
typedef const char *Ink;
#define INK_BOLD "1"
#define INK_DIM "2"
#define INK_MEASURED "36"
#define INK_PREDICTED "33"

/* Writes on the present line, clipped or padded to `columns`. The padding is on the left if `to_right`. */
static void put_field(Terminal *terminal, Ink ink, const char *text, size_t columns, bool to_right) {
    char *field = arena_text(terminal->arena, text_clipped(terminal->arena, text, columns));
    size_t spare = columns - text_columns(field);
    terminal->pending += to_right ? spare : 0;
    if (*field) {
        for (char *at = field; (at = strpbrk(at, "\t\n"));)
            *at = ' ';
        fprintf(terminal->out, "%*s", (int)terminal->pending, "");
        terminal->pending = 0;
        if (terminal->colour && ink)
            fprintf(terminal->out, "\033[%sm", ink);
        text_print_safely(terminal->out, field);
        if (terminal->colour && ink)
            fputs("\033[0m", terminal->out);
    }
    terminal->pending += to_right ? 0 : spare;
}

static void end_line(Terminal *terminal) {
    terminal->pending = 0;
    fputc('\n', terminal->out);
}

/* In a table, prose wraps. A table that is still too wide is printed in pieces. */
enum {
    GAP = 2,
    NARROWEST_PROSE = 24,
    WIDEST_WORDS = 34,    /* Anything longer wraps. */
    WIDEST_HEADING = 16,  /* A longer heading wraps, unless its column is wider anyway. */
    SHORTEST_NOTE = 24,   /* Less room than this shows nothing useful of a note. */
    NARROWEST_COLUMN = 6, /* A table that cannot be split is squeezed this far. */
};

static size_t at_least(size_t value, size_t bound) {
    return value > bound ? value : bound;
}

/* Fills `widths`, and returns whether they fit the screen without squeezing any column but prose. */
static bool fit_columns(const Table *table, size_t *widths) {
    size_t total = INDENT;
    for (size_t c = 0; c < table->columns.count; c++) {
        const TableColumn *column = table->columns.items[c];
        widths[c] = smaller_size(text_columns(column->heading), WIDEST_HEADING);
        FOR_EACH (TableRow, row, table->rows)
            widths[c] = at_least(widths[c], text_columns(cell_text(table->arena, &row->cells[c])));
        widths[c] = smaller_size(widths[c], column->kind == COLUMN_PROSE ? SCREEN_COLUMNS : WIDEST_WORDS);
        total += widths[c] + (c ? GAP : 0);
    }
    for (size_t c = 0; c < table->columns.count; c++)
        for (; table->columns.items[c]->kind == COLUMN_PROSE && total > SCREEN_COLUMNS &&
               widths[c] > NARROWEST_PROSE;
             total--)
            widths[c]--;
    bool fits = total <= SCREEN_COLUMNS;
    for (size_t c = 0; c < table->columns.count; c++)
        for (; total > SCREEN_COLUMNS && widths[c] > NARROWEST_COLUMN; total--)
            widths[c]--;
    return fits;
}

/* Returns why the row has no number or does not agree, or NULL if it needs no explanation. */
static const char *row_note(const Table *table, const Cell *cells) {
    for (size_t c = 0; table->annotated && c < table->columns.count; c++)
        if (cells[c].note && !cells[c].digits.value && cells[c].tone != TONE_GOOD)
            return cells[c].note;
    return NULL;
}

/* A note takes what is left of the line, or else the next. */
static void print_note(Terminal *terminal, const char *note, size_t used) {
    if (used + SHORTEST_NOTE > SCREEN_COLUMNS) {
        end_line(terminal);
        used = terminal->pending = INDENT;
    } else {
        terminal->pending = 0;
    }
    terminal->pending += GAP;
    put_field(terminal, INK_DIM, note, SCREEN_COLUMNS - used - GAP, false);
}

static void print_row(Terminal *terminal, const Table *table, const size_t *widths, const Cell *cells) {
    Texts *lines = ARENA_ARRAY(terminal->arena, Texts, table->columns.count);
    const char *note = row_note(table, cells);
    size_t height = 1, last = 0;
    for (size_t c = 0; c < table->columns.count; c++) {
        lines[c] = text_wrapped(terminal->arena, cell_text(terminal->arena, &cells[c]), widths[c]);
        height = at_least(height, lines[c].count);
        last = *lines[c].items[0] ? c : last;
    }
    for (size_t line = 0; line < height; line++) {
        size_t used = terminal->pending = INDENT;
        for (size_t c = 0; c <= last; c++) {
            terminal->pending += c ? GAP : 0;
            put_field(terminal, tones[cells[c].tone].ink, line < lines[c].count ? lines[c].items[line] : "",
                      widths[c], table->columns.items[c]->kind == COLUMN_NUMBERS);
            used += widths[c] + (c ? GAP : 0);
        }
        if (line + 1 == height && note)
            print_note(terminal, note, height == 1 ? used - terminal->pending : SCREEN_COLUMNS);
        end_line(terminal);
    }
}

static void print_table(Terminal *terminal, const Table *table) {
    size_t *widths = ARENA_ARRAY(terminal->arena, size_t, table->columns.count);
    size_t further = table->columns.count - table->key_columns;
    if (!fit_columns(table, widths) && further > 1) {
        size_t likely = (SCREEN_COLUMNS - NARROWEST_PROSE) / WIDEST_HEADING;
        Tables pieces = table_split(table, SIZE_MAX, smaller_size(further - 1, likely));
        for (size_t i = 0; i < pieces.count; i++) {
            if (i)
                end_line(terminal);
            print_table(terminal, pieces.items[i]);
        }
        return;
    }
    Cell *headings = ARENA_ARRAY(terminal->arena, Cell, table->columns.count);
    for (size_t c = 0; c < table->columns.count; c++)
        headings[c] = (Cell){.text = table->columns.items[c]->heading, .tone = TONE_MUTED};
    print_row(terminal, table, widths, headings);
    FOR_EACH (TableRow, row, table->rows)
        print_row(terminal, table, widths, row->cells);
}

/* Plots are small, and stand two abreast. Half blocks double the vertical resolution. */
enum {
    PANEL_COLUMNS = SCREEN_COLUMNS / 2 - INDENT,
    SCALE_COLUMNS = 12, /* For the y axis' labels, or a bar's value. */
    CURVE_COLUMNS = PANEL_COLUMNS - SCALE_COLUMNS - 1,
    CURVE_ROWS = 5,
    CASE_COLUMNS = 23,
    BAR_COLUMNS = PANEL_COLUMNS - CASE_COLUMNS - SCALE_COLUMNS - 1,
};

/* What a character of the canvas holds. */
enum { LOWER_HALF = 1, UPPER_HALF = 2, BOTH_HALVES = LOWER_HALF | UPPER_HALF, PREDICTED = 4 };
typedef unsigned char Canvas[CURVE_ROWS][CURVE_COLUMNS];

static size_t step_of(double fraction, size_t steps) {
    return (size_t)lround(fraction * (double)(steps - 1));
}

static void put_cells(Terminal *terminal, const unsigned char *cells, size_t count) {
    static const char *const halves[] = {"", "▄", "▀", "█"};
    for (size_t i = 0; i < count; i++)
        if (cells[i] == PREDICTED)
            put_field(terminal, INK_PREDICTED, "·", 1, false);
        else
            put_field(terminal, INK_MEASURED, halves[cells[i] & BOTH_HALVES], 1, false);
}

static void trace(Canvas canvas, const Plot *plot, const PlotCurve *curve, bool predicted) {
    for (size_t i = 0; i < curve->dots.count; i++) {
        const Dot *from = curve->dots.items[i],
                  *to = curve->dots.items[i + 1 < curve->dots.count ? i + 1 : i];
        double start = predicted ? from->predicted : from->y, end = predicted ? to->predicted : to->y;
        if (isnan(start))
            continue;
        size_t first = step_of(axis_fraction(&plot->x, from->x), CURVE_COLUMNS);
        size_t last = isnan(end) ? first : step_of(axis_fraction(&plot->x, to->x), CURVE_COLUMNS);
        double base = axis_fraction(&plot->y, start), rise = axis_fraction(&plot->y, end) - base;
        for (size_t column = first; column == first || column < last; column++) {
            double along = column == first ? 0 : (double)(column - first) / (double)(last - first);
            size_t half = step_of(base + along * rise, 2 * CURVE_ROWS);
            canvas[CURVE_ROWS - 1 - half / 2][column] |= predicted  ? PREDICTED
                                                         : half % 2 ? UPPER_HALF
                                                                    : LOWER_HALF;
        }
    }
}

static void put_x_axis(Terminal *terminal, const Plot *plot) {
    const char *range = arena_format(terminal->arena, "%s: %s", plot->x.name,
                                     format_range(terminal->arena, plot->x.min, plot->x.max, plot->x.unit));
    size_t columns = text_columns(range);
    size_t before = columns < CURVE_COLUMNS ? SCALE_COLUMNS + 1 : 0;
    terminal->pending += before;
    put_field(terminal, INK_DIM, range, PANEL_COLUMNS - before, !before);
}

/* Only the lowest and the highest tick are labelled. */
static const char *row_label(Arena *arena, const PlotAxis *axis, size_t row) {
    for (size_t i = 0; i < axis->ticks.count; i++) {
        double value = axis->ticks.items[i]->value;
        if ((i == 0 || i + 1 == axis->ticks.count) &&
            CURVE_ROWS - 1 - step_of(axis_fraction(axis, value), 2 * CURVE_ROWS) / 2 == row) {
            const char *label = format_quantity(arena, value, axis->unit);
            return text_columns(label) <= SCALE_COLUMNS ? label : axis->ticks.items[i]->label;
        }
    }
    return "";
}

static void put_curve_line(Terminal *terminal, const PlotCurve *curve, size_t line) {
    Canvas canvas = {{0}};
    trace(canvas, curve->plot, curve, true);
    trace(canvas, curve->plot, curve, false);
    const char *label = row_label(terminal->arena, &curve->plot->y, line);
    put_field(terminal, INK_DIM, label, SCALE_COLUMNS, true);
    put_field(terminal, INK_DIM, *label ? "┤" : "│", 1, false);
    put_cells(terminal, canvas[line], CURVE_COLUMNS);
}

static void put_case_line(Terminal *terminal, const Plot *plot, const Dot *dot) {
    unsigned char bar[BAR_COLUMNS] = {0};
    size_t end = step_of(axis_fraction(&plot->y, dot->y), BAR_COLUMNS);
    if (!isnan(dot->y))
        memset(bar, LOWER_HALF, end + 1);
    size_t predicted = step_of(axis_fraction(&plot->y, dot->predicted), BAR_COLUMNS);
    if (!isnan(dot->predicted) && (isnan(dot->y) || predicted != end))
        bar[predicted] = PREDICTED;
    put_field(terminal, NULL, plot->rows.items[(size_t)dot->x], CASE_COLUMNS, false);
    put_field(terminal, NULL, dot_value(terminal->arena, plot, dot), SCALE_COLUMNS, true);
    terminal->pending++;
    put_cells(terminal, bar, BAR_COLUMNS);
}

/* A panel is so small that it holds one curve. The last one may have no neighbour, which is then NULL. */
static size_t panel_lines(const PlotCurve *panel) {
    return !panel ? 0 : 1 + (panel->plot->kind == PLOT_CASES ? panel->dots.count : CURVE_ROWS + 1);
}

/* The title gives way to the curve's name, which may be all that tells two panels apart. */
static const char *panel_title(Arena *arena, const PlotCurve *panel) {
    if (panel->plot->curves.count == 1 && !panel->plot->overlay)
        return panel->plot->title;
    const char *name = arena_format(arena, " (%s)", panel->name);
    size_t columns = text_columns(name);
    if (2 * columns > PANEL_COLUMNS + SCALE_COLUMNS)
        return arena_format(arena, "%s: %s", panel->name, panel->plot->title);
    return arena_format(arena, "%s%s", text_clipped(arena, panel->plot->title, PANEL_COLUMNS - columns),
                        name);
}

static void put_panel_line(Terminal *terminal, const PlotCurve *panel, size_t line) {
    terminal->pending += INDENT;
    if (line >= panel_lines(panel))
        terminal->pending += PANEL_COLUMNS;
    else if (line == 0)
        put_field(terminal, NULL, panel_title(terminal->arena, panel), PANEL_COLUMNS, false);
    else if (panel->plot->kind == PLOT_CASES)
        put_case_line(terminal, panel->plot, panel->dots.items[line - 1]);
    else if (line > CURVE_ROWS)
        put_x_axis(terminal, panel->plot);
    else
        put_curve_line(terminal, panel, line - 1);
}

static void put_key(Terminal *terminal, Ink ink, const char *text) {
    terminal->pending = INDENT;
    put_field(terminal, ink, text, text_columns(text), false);
}

static void print_plots(Terminal *terminal, Plots plots) {
    LIST_OF(PlotCurve) panels = {0};
    for (PlotKind kind = PLOT_CURVES; kind <= PLOT_CASES; kind++) /* Panels of one kind are about as high. */
        FOR_EACH (Plot, plot, plots)
            FOR_EACH (PlotCurve, curve, plot->curves)
                if (plot->kind == kind && (curve->series->role == ROLE_FEATURED || !plot->featured))
                    LIST_ADD(terminal->arena, panels, curve);
    put_key(terminal, INK_MEASURED, "▄▀ measured");
    put_key(terminal, INK_PREDICTED, "·· predicted, where it is not hidden");
    end_line(terminal);
    for (size_t i = 0; i < panels.count; i += 2) {
        const PlotCurve *left = panels.items[i], *right = panels.items[i + 1];
        end_line(terminal);
        for (size_t line = 0; line < panel_lines(left) || line < panel_lines(right); line++) {
            put_panel_line(terminal, left, line);
            put_panel_line(terminal, right, line);
            end_line(terminal);
        }
    }
}

/* Later lines hang under the first one's text. */
static void print_prose(Terminal *terminal, Ink ink, size_t indent, const char *bullet, const char *text) {
    size_t hang = text_columns(bullet);
    Texts lines = text_wrapped(terminal->arena, text, SCREEN_COLUMNS - indent - hang);
    for (size_t i = 0; i < lines.count; i++) {
        terminal->pending = indent;
        put_field(terminal, ink, i ? "" : bullet, hang, false);
        put_field(terminal, ink, lines.items[i], SCREEN_COLUMNS, false);
        end_line(terminal);
    }
}

static void print_section(Terminal *terminal, const Section *section) {
    print_prose(terminal, INK_BOLD, 0, "", section->title);
    FOR_EACH (const char, paragraph, section->paragraphs)
        print_prose(terminal, NULL, INDENT, "", paragraph);
    FOR_EACH (const char, warning, section->warnings)
        print_prose(terminal, INK_PREDICTED, INDENT, "! ", warning);
    if (section->table)
        print_table(terminal, section->table);
    if (section->table && section->table->legend)
        print_prose(terminal, INK_DIM, INDENT, "", section->table->legend);
    if (section->plots.count)
        print_plots(terminal, section->plots);
    FOR_EACH (const char, item, section->items)
        print_prose(terminal, NULL, INDENT, "- ", item);
}

void write_text(FILE *out, const ReportSet *set) {
    Terminal terminal = {out, set->arena, set->colour};
    Sections sections = document_sections(set, set->parts, true);
    for (size_t i = 0; i < sections.count; i++) {
        if (i)
            end_line(&terminal);
        print_section(&terminal, sections.items[i]);
    }
}
