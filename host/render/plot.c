#include "host/render/plot.h"

#include "host/base/text.h"
#include "host/render/wording.h"

#include <math.h>
#include <stdlib.h>

/* Okabe and Ito's palette for colour-blind readers, with grey and wine for its pale yellow and its black. */
const char *const plot_colours[PLOT_STYLES] = {"0072B2", "D55E00", "009E73", "CC79A7",
                                               "E69F00", "56B4E9", "882255", "777777"};

static const char lone_curve[] = "measured";

/* A series on its way into a plot. */
typedef struct {
    const Series *series;
    const DeviceResults *results;
    size_t device; /* The subject's index. */
} Source;

typedef struct {
    const char *id, *probe;
    LIST_OF(Source) sources;
} Group;
typedef LIST_OF(Group) Groups;

size_t plot_row(const Plot *plot, const char *name) {
    size_t row = 0;
    while (row < plot->rows.count && !text_equal(plot->rows.items[row], name))
        row++;
    return row;
}

static size_t row_for(Arena *arena, Plot *plot, const char *name) {
    size_t row = plot_row(plot, name);
    if (row == plot->rows.count)
        LIST_ADD(arena, plot->rows, name);
    return row;
}

size_t span_style(const Span *span) {
    return (size_t)fmod(fabs(span->queue), PLOT_STYLES);
}

const char *dot_value(Arena *arena, const Plot *plot, const Dot *dot) {
    return isnan(dot->y) ? "lost"
                         : reading_brief(arena, (Reading){dot->y, dot->low, dot->high}, plot->y.unit);
}

bool plot_needs_legend(const Plot *plot) {
    return plot->curves.count != 1 || plot_predictions(plot) || plot->curves.items[0]->name != lone_curve;
}

size_t plot_predictions(const Plot *plot) {
    size_t count = 0;
    FOR_EACH (PlotCurve, curve, plot->curves)
        count += curve->predicts;
    return count;
}

static int by_x(const void *a, const void *b) {
    double first = ((const Dot *)a)->x, second = ((const Dot *)b)->x;
    return (first > second) - (first < second);
}

/* Whether every prediction of `curve` is one that `earlier` makes too. */
static bool repeats_predictions(const PlotCurve *earlier, const PlotCurve *curve) {
    const Dot *other = earlier->dots, *end = other + earlier->count;
    for (const Dot *dot = curve->dots; dot < curve->dots + curve->count; dot++) {
        while (other < end && other->x < dot->x)
            other++;
        if (!isnan(dot->predicted) &&
            (other == end || other->x != dot->x || other->predicted != dot->predicted))
            return false;
    }
    return true;
}

static const char *case_name(Arena *arena, const Series *series, const Point *point) {
    return point->label ? point->label : format_quantity(arena, point->x, series->x.unit);
}

static PlotCurve *curve_of(Arena *arena, Plot *plot, const Series *series) {
    PlotCurve *curve = ARENA_NEW(arena, PlotCurve);
    curve->dots = ARENA_ARRAY(arena, Dot, series->points.count);
    FOR_EACH (Point, point, series->points) {
        double x = plot->kind == PLOT_CASES ? (double)row_for(arena, plot, case_name(arena, series, point))
                                            : point->x;
        curve->dots[curve->count++] = (Dot){x, point->y, point->low, point->high, point->predicted};
        curve->predicts |= !isnan(point->predicted);
    }
    qsort(curve->dots, curve->count, sizeof(Dot), by_x);
    FOR_EACH (PlotCurve, earlier, plot->curves)
        curve->predicts &= plot->kind == PLOT_CASES || !repeats_predictions(earlier, curve);
    return curve;
}

/* Intervals stretch an axis by at most this factor, or one wild sample would flatten the curve. */
static const double interval_reach = 1.3;

static void fit_axes(Arena *arena, Plot *plot, const Series *series) {
    Numbers xs = {0}, ys = {0};
    FOR_EACH (PlotCurve, curve, plot->curves)
        for (const Dot *dot = curve->dots; dot < curve->dots + curve->count; dot++) {
            numbers_add(arena, &xs, dot->x);
            numbers_add(arena, &ys, dot->y);
            numbers_add(arena, &ys, dot->predicted);
            if (dot->low < dot->high) {
                numbers_add(arena, &ys, fmax(dot->low, dot->y / interval_reach));
                numbers_add(arena, &ys, fmin(dot->high, dot->y * interval_reach));
            }
        }
    plot->x = axis_over(arena, &series->x, xs, false);
    plot->y = axis_over(arena, &series->y, ys, true);
}

static bool has_mark(const Plot *plot, const Mark *mark) {
    FOR_EACH (PlotCurve, curve, plot->curves)
        FOR_EACH (Mark, known, curve->marks)
            if (known->x == mark->x && text_equal(known->label, mark->label))
                return true;
    return false;
}

static const Plot *plot_of(const ReportSet *set, const Group *group) {
    Arena *arena = set->arena;
    bool overlay = set->devices.count > 1;
    const Series *first = group->sources.items[0]->series;
    Plot *plot = ARENA_NEW(arena, Plot);
    *plot = (Plot){first->points.items[0]->label ? PLOT_CASES : PLOT_CURVES, group->id, group->probe};
    plot->overlay = overlay;
    FOR_EACH (Source, source, group->sources) {
        PlotCurve *curve = curve_of(arena, plot, source->series);
        curve->style = overlay ? source->device : plot->curves.count % PLOT_STYLES;
        curve->name = overlay ? source->results->label
                              : text_or(source->series->legend,
                                        group->sources.count > 1 ? source->series->id : lone_curve);
        LIST_ADD(arena, plot->curves, curve);
        curve->featured = source->series->role == ROLE_FEATURED;
        plot->featured |= curve->featured;
        plot->title = text_or(plot->title, source->series->title);
    }
    plot->title = text_or(plot->title, group->id);
    if (overlay && first->legend)
        plot->title = arena_format(arena, "%s: %s", plot->title, first->legend);
    if (!overlay)
        plot->title = marked_label(arena, plot->title, &set->devices.items[0]->report->device);
    fit_axes(arena, plot, first);
    for (size_t i = 0; i < group->sources.count && plot->kind == PLOT_CURVES; i++)
        FOR_EACH (Mark, mark, group->sources.items[i]->series->marks)
            if (mark->x >= plot->x.min && mark->x <= plot->x.max && !has_mark(plot, mark))
                LIST_ADD(arena, plot->curves.items[i]->marks, mark);
    return plot;
}

static const Plot *timeline_of(const ReportSet *set, const Group *group, const Source *source,
                               const Point *point) {
    Arena *arena = set->arena;
    const Series *series = source->series;
    Plot *plot = ARENA_NEW(arena, Plot);
    *plot =
        (Plot){PLOT_TIMELINE, arena_format(arena, "%s.%s.timeline", group->probe, series->id), group->probe};
    const char *title = arena_format(arena, "Timeline: %s%s%s", text_or(series->legend, ""),
                                     series->legend ? ", " : "", case_name(arena, series, point));
    plot->title = set->devices.count > 1 ? arena_format(arena, "%s, on %s", title, source->results->label)
                                         : marked_label(arena, title, &source->results->report->device);
    Numbers times = {0};
    FOR_EACH (Span, span, point->timeline) {
        row_for(arena, plot, span->stage);
        LIST_ADD(arena, plot->spans, span);
        numbers_add(arena, &times, span->end_ns);
    }
    plot->x = axis_over(arena, &(Axis){"time", "ns"}, times, true);
    return plot;
}

/* The fastest of the points that recorded a timeline; NULL if none did. */
static const Point *timeline_point(const Series *series) {
    const Point *best = NULL;
    double sign = series->metric == METRIC_RATE ? -1 : 1;
    FOR_EACH (Point, point, series->points)
        if (point->timeline.count && (!best || sign * point->y < sign * best->y))
            best = point;
    return best;
}

static bool worth_plotting(const Series *series) {
    FOR_EACH (Point, point, series->points)
        if (!isnan(point->y))
            return series->role != ROLE_SEARCH;
    return false;
}

static bool share_axes(const Series *a, const Series *b) {
    return text_equal(a->x.unit, b->x.unit) && text_equal(a->y.unit, b->y.unit);
}

static void group_add(const ReportSet *set, Groups *groups, const char *probe, Source source) {
    const Series *series = source.series;
    const char *shared = arena_format(set->arena, "%s.%s", probe, text_or(series->plot, series->id));
    const char *own = arena_format(set->arena, "%s.%s", probe, series->id);
    const char *id = set->devices.count == 1 ? shared : own;
    Group *group = NULL;
    FOR_EACH (Group, known, *groups)
        if (text_equal(known->id, id) && share_axes(known->sources.items[0]->series, series))
            group = known;
    if (!group) {
        group = LIST_ADD(set->arena, *groups, ARENA_NEW(set->arena, Group));
        *group = (Group){id, probe};
    }
    LIST_ADD(set->arena, group->sources, arena_copy(set->arena, &source, 1, sizeof source));
}

Plots report_set_plots(const ReportSet *set) {
    Groups groups = {0};
    for (size_t device = 0; device < set->devices.count && device < PLOT_STYLES; device++) {
        const DeviceResults *results = set->devices.items[device];
        FOR_EACH (ProbeRecord, probe, results->report->probes)
            FOR_EACH (Series, series, probe->series)
                if (worth_plotting(series) && probe->status != PROBE_WRONG_OUTPUT &&
                    report_set_picks_series(set, set->arena, probe->id, series))
                    group_add(set, &groups, probe->id, (Source){series, results, device});
    }
    Plots plots = {0};
    FOR_EACH (Group, group, groups)
        LIST_ADD(set->arena, plots, plot_of(set, group));
    FOR_EACH (Group, group, groups)
        FOR_EACH (Source, source, group->sources) {
            const Point *point = timeline_point(source->series);
            if (point)
                LIST_ADD(set->arena, plots, timeline_of(set, group, source, point));
        }
    return plots;
}
