/* Runs a report's unfinished probes, one worker each. The supervisor itself never calls OpenCL. */
#pragma once

#include "host/run/worker.h"

/* A report of this device and these settings, with no probes yet. */
Report *report_start(const Job *job);
/* Adds the probe as not run, unless the report has it. */
void report_plan_probe(Report *report, const Probe *probe);

/* Called with the analysed report at the start and after each probe, to save it. */
typedef struct {
    void (*save)(void *context, const Report *report);
    void *context;
} Checkpoint;

/* What came of building and launching one trivial kernel. */
typedef struct {
    const char *error; /* NULL if it worked; otherwise "cannot run ...", with the cause and the cure. */
    bool ran;          /* It did run, and its output was wrong. */
} HealthCheck;

HealthCheck try_device(Arena *arena, const Job *job);

/* Measures every probe that has not ended ok or skipped. It stops early on an interrupt or when the device is
 * lost, which the canary then tells, and always leaves the report analysed. */
HealthCheck supervise(const Job *job, Report *report, Checkpoint checkpoint, bool quiet);
