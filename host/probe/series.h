/* Series, and cases: points that have a name instead of a position. */
#pragma once

#include "host/probe/sequence.h"

/* Texts are kept, not copied. The x axis may be left out for cases, and the y axis for METRIC_SLOWDOWN. */
Series *bench_series(Bench *bench, Series series);
/* One of several series in a plot: `pattern` with this id and legend. */
Series series_like(Series pattern, const char *id, const char *legend);

Point *bench_case(Bench *bench, Series *series, const char *label, const Launch *launch);
Point *bench_sequence_case(Bench *bench, Series *series, const char *label, Sequence sequence);
Point *bench_host_case(Bench *bench, Series *series, const char *label, HostWork work);
