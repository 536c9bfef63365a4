/* What probes use to describe their points, beyond the harness's own calls. */
#pragma once

#include "host/probe/sequence.h"

/* Texts are kept, not copied. The x axis may be left out for cases, and the y axis for METRIC_SLOWDOWN. */
Series *bench_series(Bench *bench, Series series);
/* One of several series in a plot: `pattern` with this id and legend. */
Series series_like(Series pattern, const char *id, const char *legend);

/* A case is looked up by its id, which is released. The label is for display, and is the id if NULL. */
Point *bench_case(Bench *bench, Series *series, const char *id, const char *label, Launch launch);
Point *bench_sequence_case(Bench *bench, Series *series, const char *id, const char *label,
                           Sequence sequence);
Point *bench_host_case(Bench *bench, Series *series, const char *id, const char *label, HostWork work);

/* The values of a parameter that are above `first`, after `first` itself: for a sweep that needs its
 * baseline. */
Numbers sweep_from(Bench *bench, const char *name, double first);
/* The largest value of a parameter. */
double sweep_max(Bench *bench, const char *name);
