/* Repeated runs of one device, merged into the first run's report. */
#pragma once

#include "host/render/report_set.h"

/* From this many runs on, an interval is the median's over the runs. No narrower sample has a 95% interval
 * for its median, so for fewer runs it spans all their own intervals. */
enum { RUNS_FOR_AN_INTERVAL = 6 };

Pool *pool_new(void);
void pool_free(Pool *pool); /* Accepts NULL. */

/* Takes the report over. The trial lives as long as the pool. */
RunSummary *pool_add(Pool *pool, Report *report, const char *path);

/* Replaces the first report's figures by medians over the trials. A state, a discrete value or a verdict
 * needs a majority of the runs; a notice lists those on which the runs differ. Curves keep the sweep of the
 * first run that completed them. */
void pool_finish(Pool *pool, RunSummaries summaries);

typedef bool Alike(const void *a, const void *b);
/* How many items are like `winner`, if more than half are; else 0. `winner` is set to an item either way. */
size_t majority_of(const void *const *items, size_t count, Alike *alike, const void **winner);
/* Whether two findings have one state and, if discrete, one value. */
bool findings_alike(const void *first, const void *second);
