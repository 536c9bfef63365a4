/* Runs one worker that measures, within its time limits, and keeps what it sends. */
#pragma once

#include "host/run/job.h"
#include "host/run/progress.h"

/* In seconds; NAN for none. The budget of the Progress holds besides. */
typedef struct {
    double deadline;
    /* Between two messages: in general, during a build, and while a variant of a kernel job is at work. */
    double silence, build, variant;
} WorkerLimits;

/* The usual limits on silence, and none on the whole. */
WorkerLimits silence_limits(const Job *job);

typedef struct {
    /* After a crash or a time-out it holds what the worker had sent. After an interrupt, or once the budget
     * is spent, its status is PROBE_NOT_RUN. */
    ProbeRecord *record;
    VariantRecords variants; /* Those of a kernel job that it sent, in that order. */
    const char *at_work;     /* The variant that was at work when the worker ended, or NULL. */
    bool was_building;       /* Whether it was waiting for the compiler then. */
} WorkerResult;

/* The progress names the record, unless the worker sends one. */
WorkerResult call_worker(const Job *job, WorkerLimits limits, Progress *progress);
