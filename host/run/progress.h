/* Shows progress on standard error: a line per finished probe or, on a terminal, a bar with the time left. */
#pragma once

#include "host/report/report.h"

typedef struct {
    bool quiet, terminal;
    double start_ns, probe_start_ns;
    size_t done, total;
    const char *probe;
} Progress;

Progress progress_start(size_t total, bool quiet);
void progress_begin_probe(Progress *progress, const char *probe);
/* `fraction` is the share of the present probe that is done. */
void progress_draw(const Progress *progress, double fraction);
/* Clears the bar and prints the probe's line. A failure is printed even when `quiet` is set. */
void progress_end_probe(Progress *progress, const ProbeRecord *record);
