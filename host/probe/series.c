#include "host/probe/series.h"

#include "host/report/migration.h"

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

static Point *named(Bench *bench, Point *point, const char *label) {
    point->id = id_of_released_label(bench_arena(bench), label);
    point->label = label;
    return point;
}

Point *bench_case(Bench *bench, Series *series, const char *label, const Launch *launch) {
    return named(bench, bench_point(bench, series, (double)series->points.count, launch), label);
}

Point *bench_sequence_case(Bench *bench, Series *series, const char *label, Sequence sequence) {
    return named(bench, bench_sequence(bench, series, (double)series->points.count, sequence), label);
}

Point *bench_host_case(Bench *bench, Series *series, const char *label, HostWork work) {
    return named(bench, bench_host_point(bench, series, (double)series->points.count, work), label);
}
