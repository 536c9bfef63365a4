/* Progress on standard error: a line per finished probe and, on a terminal, a bar with the time remaining. */
#pragma once

#include "host/report/report.h"

typedef struct {
    bool quiet, terminal;
    double start_ns, probe_start_ns;
    size_t done, total;
    const char *probe;
    double fraction; /* Of the present probe. */
} Progress;

Progress progress_start(size_t total, bool quiet);
void progress_begin_probe(Progress *progress, const char *probe);
void progress_draw(const Progress *progress);
/* Also clears the bar. A failure is shown even when quiet. */
void progress_end_probe(Progress *progress, const ProbeRecord *record);
