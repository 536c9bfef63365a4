#include "host/render/plot.h"

#include "host/render/wording.h"

#include <math.h>
#include <stdlib.h>

/* Okabe and Ito's palette for colour-blind readers, with grey and wine for its pale yellow and its black. */
const char *const plot_colours[PLOT_STYLES] = {"0072B2", "D55E00", "009E73", "CC79A7",
                                               "E69F00", "56B4E9", "882255", "777777"};

typedef struct {
    const Series *series;
    const DeviceResults *results;
    size_t device; /* The index of `results` in the set. */
} CurveSource;

/* The series that go into one plot. */
typedef struct {
    const char *id, *probe;
    LIST_OF(CurveSource) sources;
} PlotSource;
typedef LIST_OF(PlotSource) PlotSources;

size_t span_style(const Span *span) {
    return (size_t)fmod(fabs(span->queue), PLOT_STYLES);
}

const char *dot_value(Arena *arena, const Plot *plot, const Dot *dot) {
    return isnan(dot->y) ? "lost"
                         : reading_brief(arena, (Reading){dot->y, dot->low, dot->high}, plot->y.unit);
}

static int by_x(const void *a, const void *b) {
    double first = (*(const Dot *const *)a)->x, second = (*(const Dot *const *)b)->x;
    return (first > second) - (first < second);
}

/* Whether every prediction of `curve` is one that `earlier` makes too. */
static bool repeats_predictions(const PlotCurve *earlier, const PlotCurve *curve) {
    const Dot *const *other = earlier->dots.items;
    FOR_EACH (const Dot, dot, curve->dots) {
        while (*other && (*other)->x < dot->x)
            other++;
        if (!isnan(dot->predicted) &&
            (!*other || (*other)->x != dot->x || (*other)->predicted != dot->predicted))
            return false;
    }
    return true;
}

static const char *case_name(Arena *arena, const Series *series, const Point *point) {
    return point->label ? point->label : format_quantity(arena, point->x, series->x.unit);
}

/* Reports may word a case's label differently, so rows are matched by id and keep the first label. */
static double case_row(Arena *arena, Plot *plot, const Series *series, const Point *point) {
    const char *name = case_name(arena, series, point);
    size_t row = texts_add_once(arena, &plot->case_ids, text_or(point->id, name));
    if (row == plot->rows.count)
        LIST_ADD(arena, plot->rows, name);
    return (double)row;
}

/* The series must have a point. */
static PlotCurve *add_curve(Arena *arena, Plot *plot, const Series *series) {
    PlotCurve curve = {.featured = series->role == ROLE_FEATURED};
    FOR_EACH (Point, point, series->points) {
        double x = plot->kind == PLOT_CASES ? case_row(arena, plot, series, point) : point->x;
        LIST_ADD_COPY(arena, curve.dots, (Dot){x, point->y, point->low, point->high, point->predicted});
        curve.predicts |= !isnan(point->predicted);
    }
    if (curve.dots.count > 1)
        qsort(curve.dots.items, curve.dots.count, sizeof(const Dot *), by_x);
    FOR_EACH (PlotCurve, earlier, plot->curves)
        curve.predicts &= plot->kind == PLOT_CASES || !repeats_predictions(earlier, &curve);
    plot->predictions += curve.predicts;
    plot->featured |= curve.featured;
    plot->title = text_or(plot->title, series->title);
    return LIST_ADD_COPY(arena, plot->curves, curve);
}

/* Intervals stretch an axis by at most this factor, or one wild sample would flatten the curve. */
static const double interval_reach = 1.3;

static void fit_axes(Arena *arena, Plot *plot, const Series *series) {
    Numbers xs = {0}, ys = {0};
    FOR_EACH (PlotCurve, curve, plot->curves)
        FOR_EACH (const Dot, dot, curve->dots) {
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

static const Plot *plot_of(const ReportSet *set, const PlotSource *group) {
    Arena *arena = set->arena;
    bool overlay = set->devices.count > 1;
    const Series *first = group->sources.items[0]->series;
    Plot *plot = ARENA_NEW(arena, Plot);
    *plot = (Plot){first->points.items[0]->label ? PLOT_CASES : PLOT_CURVES, group->id, group->probe,
                   .overlay = overlay};
    FOR_EACH (CurveSource, source, group->sources) {
        size_t style = overlay ? source->device : plot->curves.count % PLOT_STYLES;
        const char *name =
            overlay ? source->results->label
                    : text_or(source->series->legend, group->sources.count > 1 ? source->series->id : NULL);
        PlotCurve *curve = add_curve(arena, plot, source->series);
        curve->style = style;
        curve->name = text_or(name, "measured");
        plot->legend |= name || curve->predicts;
    }
    plot->title = text_or(plot->title, group->id);
    if (overlay && first->legend)
        plot->title = arena_format(arena, "%s: %s", plot->title, first->legend);
    if (!overlay)
        plot->title = marked_label(arena, plot->title, &set->devices.items[0]->report->device);
    fit_axes(arena, plot, first);
    for (size_t i = 0; i < plot->curves.count && plot->kind == PLOT_CURVES; i++)
        FOR_EACH (Mark, mark, group->sources.items[i]->series->marks)
            if (mark->x >= plot->x.min && mark->x <= plot->x.max && !has_mark(plot, mark))
                LIST_ADD(arena, plot->curves.items[i]->marks, mark);
    return plot;
}

static const Plot *timeline_of(const ReportSet *set, const PlotSource *group, const CurveSource *source,
                               const Point *point) {
    Arena *arena = set->arena;
    const Series *series = source->series;
    Plot *plot = ARENA_NEW(arena, Plot);
    *plot = (Plot){PLOT_TIMELINE, arena_format(arena, "%s.%s.timeline", group->probe, series->id),
                   group->probe, .legend = true};
    const char *title = arena_format(arena, "Timeline: %s%s%s", text_or(series->legend, ""),
                                     series->legend ? ", " : "", case_name(arena, series, point));
    plot->title = set->devices.count > 1 ? arena_format(arena, "%s, on %s", title, source->results->label)
                                         : marked_label(arena, title, &source->results->report->device);
    Numbers times = {0};
    FOR_EACH (Span, span, point->timeline) {
        texts_add_once(arena, &plot->rows, span->stage);
        LIST_ADD(arena, plot->spans, span);
        numbers_add(arena, &times, span->end_ns);
    }
    plot->x = axis_over(arena, &(Axis){"time", "ns"}, times, true);
    return plot;
}

/* Returns the fastest of the points that recorded a timeline, or NULL if none did. */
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

static void group_add(const ReportSet *set, PlotSources *groups, const char *probe, CurveSource source) {
    const Series *series = source.series;
    const char *shared = arena_format(set->arena, "%s.%s", probe, text_or(series->plot, series->id));
    const char *own = arena_format(set->arena, "%s.%s", probe, series->id);
    const char *id = set->devices.count == 1 ? shared : own;
    PlotSource *group = NULL;
    FOR_EACH (PlotSource, known, *groups)
        if (text_equal(known->id, id) && share_axes(known->sources.items[0]->series, series))
            group = known;
    if (!group)
        group = LIST_ADD_COPY(set->arena, *groups, (PlotSource){id, probe});
    LIST_ADD_COPY(set->arena, group->sources, source);
}

Plots report_set_plots(const ReportSet *set) {
    PlotSources groups = {0};
    for (size_t device = 0; device < set->devices.count && device < PLOT_STYLES; device++) {
        const DeviceResults *results = set->devices.items[device];
        FOR_EACH (ProbeRecord, probe, results->report->probes)
            FOR_EACH (Series, series, probe->series)
                if (worth_plotting(series) && probe->status != PROBE_WRONG_OUTPUT &&
                    report_set_picks_series(set, set->arena, probe->id, series))
                    group_add(set, &groups, probe->id, (CurveSource){series, results, device});
    }
    Plots plots = {0};
    FOR_EACH (PlotSource, group, groups)
        LIST_ADD(set->arena, plots, plot_of(set, group));
    FOR_EACH (PlotSource, group, groups)
        FOR_EACH (CurveSource, source, group->sources) {
            const Point *point = timeline_point(source->series);
            if (point)
                LIST_ADD(set->arena, plots, timeline_of(set, group, source, point));
        }
    return plots;
}
