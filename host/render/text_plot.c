/* Plots as text. Most are small, and stand two abreast. Half blocks double the vertical resolution. */
#include "host/render/terminal.h"
#include "host/render/wrap.h"

#include <math.h>
#include <string.h>

enum {
    PANEL_COLUMNS = SCREEN_COLUMNS / 2 - INDENT,
    SCALE_COLUMNS = 12, /* For the y axis' labels, or a bar's value. */
    CURVE_COLUMNS = PANEL_COLUMNS - SCALE_COLUMNS - 1,
    CURVE_ROWS = 5,
    CASE_COLUMNS = 23,
    BAR_COLUMNS = PANEL_COLUMNS - CASE_COLUMNS - SCALE_COLUMNS - 1,
    LARGE_COLUMNS = 66, /* With its scale, a large plot fits a terminal of 80 columns. */
    LARGE_ROWS = 12,
};

/* What a character of the canvas holds. */
enum { LOWER_HALF = 1, UPPER_HALF = 2, BOTH_HALVES = LOWER_HALF | UPPER_HALF, PREDICTED = 4, MARKED = 8 };

typedef struct {
    size_t rows, columns;
    unsigned char cells[LARGE_ROWS][LARGE_COLUMNS];
} Canvas;

static size_t step_of(double fraction, size_t steps) {
    return (size_t)lround(fraction * (double)(steps - 1));
}

static void put_cells(Terminal *terminal, const unsigned char *cells, size_t count) {
    static const char *const halves[] = {"", "▄", "▀", "█"};
    for (size_t i = 0; i < count; i++)
        if (cells[i] && !(cells[i] & BOTH_HALVES))
            put_field(terminal, INK_PREDICTED, cells[i] & MARKED ? "┊" : "·", 1, false);
        else
            put_field(terminal, INK_MEASURED, halves[cells[i] & BOTH_HALVES], 1, false);
}

static void trace(Canvas *canvas, const PlotCurve *curve, bool predicted, bool dotted) {
    const Plot *plot = curve->plot;
    for (size_t i = 0; i < curve->dots.count; i++) {
        const Dot *from = curve->dots.items[i],
                  *to = curve->dots.items[i + 1 < curve->dots.count ? i + 1 : i];
        double start = predicted ? from->predicted : from->y, end = predicted ? to->predicted : to->y;
        if (isnan(start))
            continue;
        size_t first = step_of(axis_fraction(&plot->x, from->x), canvas->columns);
        size_t last = isnan(end) ? first : step_of(axis_fraction(&plot->x, to->x), canvas->columns);
        double base = axis_fraction(&plot->y, start), rise = axis_fraction(&plot->y, end) - base;
        for (size_t column = first; column == first || column < last; column++) {
            double along = column == first ? 0 : (double)(column - first) / (double)(last - first);
            size_t half = step_of(base + along * rise, 2 * canvas->rows);
            canvas->cells[canvas->rows - 1 - half / 2][column] |= dotted     ? PREDICTED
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

/* In a small plot, only the lowest and the highest tick are labelled. */
static const char *row_label(Arena *arena, const PlotAxis *axis, size_t row, size_t rows) {
    for (size_t i = 0; i < axis->ticks.count; i++) {
        double value = axis->ticks.items[i]->value;
        if ((i == 0 || i + 1 == axis->ticks.count || rows > CURVE_ROWS) &&
            rows - 1 - step_of(axis_fraction(axis, value), 2 * rows) / 2 == row) {
            const char *label = format_quantity(arena, value, axis->unit);
            return text_columns(label) <= SCALE_COLUMNS ? label : axis->ticks.items[i]->label;
        }
    }
    return "";
}

static void put_canvas_row(Terminal *terminal, const Canvas *canvas, const PlotAxis *axis, size_t row) {
    const char *label = row_label(terminal->arena, axis, row, canvas->rows);
    put_field(terminal, INK_DIM, label, SCALE_COLUMNS, true);
    put_field(terminal, INK_DIM, *label ? "┤" : "│", 1, false);
    put_cells(terminal, canvas->cells[row], canvas->columns);
}

static void put_curve_line(Terminal *terminal, const PlotCurve *curve, size_t line) {
    Canvas canvas = {CURVE_ROWS, CURVE_COLUMNS};
    trace(&canvas, curve, true, true);
    trace(&canvas, curve, false, false);
    put_canvas_row(terminal, &canvas, &curve->plot->y, line);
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

/* A panel shows one series, so a plot that is made of none, such as a job's roofline, has no panel. */
void print_plots(Terminal *terminal, Plots plots) {
    LIST_OF(PlotCurve) panels = {0};
    for (PlotKind kind = PLOT_CURVES; kind <= PLOT_CASES; kind++) /* Panels of one kind are about as high. */
        FOR_EACH (Plot, plot, plots)
            FOR_EACH (PlotCurve, curve, plot->curves)
                if (plot->kind == kind && curve->series && (is_featured(curve->series) || !plot->featured))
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

static size_t large_column(const Plot *plot, double x) {
    return step_of(axis_fraction(&plot->x, x), LARGE_COLUMNS);
}

/* Centres a label on x, unless it would touch the last one, which ended at the column `*taken`. */
static void put_label(Terminal *terminal, const Plot *plot, Ink ink, Tick tick, size_t *taken) {
    size_t width = text_columns(tick.label), centre = SCALE_COLUMNS + 1 + large_column(plot, tick.value);
    size_t start =
        smaller_size(centre - smaller_size(width / 2, centre), SCALE_COLUMNS + 1 + LARGE_COLUMNS - width);
    if (start <= *taken)
        return;
    terminal->pending += start - *taken;
    put_field(terminal, ink, tick.label, width, false);
    *taken = start + width;
}

void print_large_plot(Terminal *terminal, const Plot *plot) {
    Canvas canvas = {LARGE_ROWS, LARGE_COLUMNS};
    const PlotCurve *first = plot->curves.items[0];
    for (size_t i = 0; i < plot->curves.count; i++)
        trace(&canvas, plot->curves.items[i], false, i > 0);
    size_t taken = 0;
    FOR_EACH (Mark, mark, first->marks) {
        put_label(terminal, plot, INK_PREDICTED, (Tick){mark->x, mark->label}, &taken);
        for (size_t row = 0; row < LARGE_ROWS; row++)
            canvas.cells[row][large_column(plot, mark->x)] |= MARKED;
    }
    if (taken)
        end_line(terminal);
    for (size_t row = 0; row < LARGE_ROWS; row++) {
        put_canvas_row(terminal, &canvas, &plot->y, row);
        end_line(terminal);
    }
    taken = 0;
    FOR_EACH (Tick, tick, plot->x.ticks) {
        const char *label =
            format_quantity(terminal->arena, tick->value, text_equal(plot->x.unit, "B") ? "B" : "");
        put_label(terminal, plot, INK_DIM, (Tick){tick->value, label}, &taken);
    }
    end_line(terminal);
}
