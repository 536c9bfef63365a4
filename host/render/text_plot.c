/* Small plots for the terminal, two abreast. Half blocks double the vertical resolution. */
#include "host/render/terminal.h"

#include <math.h>
#include <string.h>

enum {
    ABREAST = 2,
    PANEL_COLUMNS = SCREEN_COLUMNS / ABREAST - INDENT,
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
            terminal_put(terminal, INK_PREDICTED, "·", 1, false);
        else
            terminal_put(terminal, INK_MEASURED, halves[cells[i] & BOTH_HALVES], 1, false);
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

static void put_clipped(Terminal *terminal, Ink ink, const char *text, size_t columns, bool to_right) {
    terminal_put(terminal, ink, text_clipped(terminal->arena, text, columns), columns, to_right);
}

static void put_x_axis(Terminal *terminal, const Plot *plot) {
    const char *range = arena_format(terminal->arena, "%s: %s", plot->x.name,
                                     format_range(terminal->arena, plot->x.min, plot->x.max, plot->x.unit));
    size_t columns = text_columns(range);
    size_t before = columns < CURVE_COLUMNS ? SCALE_COLUMNS + 1 : 0;
    terminal->pending += before;
    put_clipped(terminal, INK_DIM, range, PANEL_COLUMNS - before, !before);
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

static void put_curve_line(Terminal *terminal, const Plot *plot, const PlotCurve *curve, size_t line) {
    if (line == CURVE_ROWS) {
        put_x_axis(terminal, plot);
        return;
    }
    Canvas canvas = {{0}};
    trace(canvas, plot, curve, true);
    trace(canvas, plot, curve, false);
    const char *label = row_label(terminal->arena, &plot->y, line);
    put_clipped(terminal, INK_DIM, label, SCALE_COLUMNS, true);
    terminal_put(terminal, INK_DIM, *label ? "┤" : "│", 1, false);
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
    put_clipped(terminal, NULL, plot->rows.items[(size_t)dot->x], CASE_COLUMNS, false);
    put_clipped(terminal, NULL, dot_value(terminal->arena, plot, dot), SCALE_COLUMNS, true);
    terminal->pending++;
    put_cells(terminal, bar, BAR_COLUMNS);
}

/* A canvas this small has room for one curve. */
typedef struct {
    const Plot *plot;
    const PlotCurve *curve;
} Panel;

static size_t panel_lines(const Panel *panel) {
    return 1 + (panel->plot->kind == PLOT_CASES ? panel->curve->dots.count : CURVE_ROWS + 1);
}

/* The title gives way to the curve's name, which may be all that tells two panels apart. */
static const char *panel_title(Arena *arena, const Panel *panel) {
    if (panel->plot->curves.count == 1 && !panel->plot->overlay)
        return panel->plot->title;
    const char *name = arena_format(arena, " (%s)", panel->curve->name);
    size_t columns = text_columns(name);
    if (2 * columns > PANEL_COLUMNS + SCALE_COLUMNS)
        return arena_format(arena, "%s: %s", panel->curve->name, panel->plot->title);
    return arena_format(arena, "%s%s", text_clipped(arena, panel->plot->title, PANEL_COLUMNS - columns),
                        name);
}

static void put_panel_line(Terminal *terminal, const Panel *panel, size_t line) {
    const Plot *plot = panel->plot;
    terminal->pending += INDENT;
    if (line >= panel_lines(panel))
        terminal->pending += PANEL_COLUMNS;
    else if (line == 0)
        put_clipped(terminal, NULL, panel_title(terminal->arena, panel), PANEL_COLUMNS, false);
    else if (plot->kind == PLOT_CASES)
        put_case_line(terminal, plot, panel->curve->dots.items[line - 1]);
    else
        put_curve_line(terminal, plot, panel->curve, line - 1);
}

void terminal_plots(Terminal *terminal, Plots plots) {
    LIST_OF(Panel) panels = {0};
    for (PlotKind kind = PLOT_CURVES; kind <= PLOT_CASES; kind++) /* Panels of one kind are about as high. */
        FOR_EACH (const Plot, plot, plots)
            FOR_EACH (PlotCurve, curve, plot->curves)
                if (plot->kind == kind && (curve->featured || !plot->featured))
                    LIST_ADD_COPY(terminal->arena, panels, (Panel){plot, curve});
    terminal->pending = INDENT;
    terminal_put(terminal, INK_MEASURED, "▄▀ measured", 0, false);
    terminal->pending = INDENT;
    terminal_put(terminal, INK_PREDICTED, "·· predicted, where it is not hidden", 0, false);
    terminal_end_line(terminal);
    for (size_t first = 0; first < panels.count; first += ABREAST) {
        size_t end = first + ABREAST < panels.count ? first + ABREAST : panels.count, height = 0;
        for (size_t i = first; i < end; i++)
            height = panel_lines(panels.items[i]) > height ? panel_lines(panels.items[i]) : height;
        terminal_end_line(terminal);
        for (size_t line = 0; line < height; line++) {
            for (size_t i = first; i < end; i++)
                put_panel_line(terminal, panels.items[i], line);
            terminal_end_line(terminal);
        }
    }
}
