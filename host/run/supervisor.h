/* Runs a report's unfinished probes, one worker each. The supervisor itself never calls OpenCL. */
#pragma once

#include "host/run/job.h"

/* Returns a new report of the job's device and settings, with no probes yet. */
Report *report_start(const Job *job);

/* Called with the analysed report at the start and after each probe, to save it. */
typedef struct {
    void (*save)(void *context, const Report *report);
    void *context;
} Checkpoint;

/* Builds and launches one trivial kernel. Returns NULL if that works, or else a failed record whose reason
 * reads "cannot run ...", with the cause and the cure. */
const ProbeRecord *check_health(Arena *arena, const Job *job);

/* Measures each probe of the report that has not ended ok or skipped. It stops early on an interrupt, or when
 * a health check fails, whose record it then returns. It always leaves the report analysed. */
const ProbeRecord *supervise(ProbeSuite suite, const Job *job, Report *report, Checkpoint checkpoint,
                             bool quiet);
