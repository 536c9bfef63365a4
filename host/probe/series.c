#include "host/probe/series.h"

Series *bench_series(Bench *bench, Series series) {
    if (series.metric == METRIC_SLOWDOWN && !series.y.name)
        series.y = (Axis){.name = "slowdown", .unit = "ratio", .log = series.y.log};
    if (!series.x.name)
        series.x = (Axis){.name = "case", .unit = ""};
    return LIST_ADD(bench_arena(bench), bench_record(bench)->series,
                    arena_copy(bench_arena(bench), &series, 1, sizeof series));
}

Series series_like(Series pattern, const char *id, const char *legend) {
    pattern.id = id;
    pattern.legend = legend;
    return pattern;
}

static Point *named(Point *point, const char *id, const char *label) {
    point->id = id;
    point->label = label ? label : id;
    return point;
}

Point *bench_case(Bench *bench, Series *series, const char *id, const char *label, Launch launch) {
    return named(bench_point(bench, series, (double)series->points.count, launch), id, label);
}

Point *bench_sequence_case(Bench *bench, Series *series, const char *id, const char *label,
                           Sequence sequence) {
    return named(bench_sequence(bench, series, (double)series->points.count, sequence), id, label);
}

Point *bench_host_case(Bench *bench, Series *series, const char *id, const char *label, HostWork work) {
    return named(bench_host_point(bench, series, (double)series->points.count, work), id, label);
}

Numbers sweep_from(Bench *bench, const char *name, double first) {
    Numbers asked = bench_sweep(bench, name), sweep = {0};
    numbers_add(bench_arena(bench), &sweep, first);
    for (size_t i = 0; i < asked.count; i++)
        if (asked.values[i] > first)
            numbers_add(bench_arena(bench), &sweep, asked.values[i]);
    return sweep;
}

double sweep_max(Bench *bench, const char *name) {
    Numbers sweep = bench_sweep(bench, name);
    return sweep.count ? sweep.values[sweep.count - 1] : 0;
}
