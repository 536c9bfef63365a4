/* The harness runs one probe on a device. It joins the parts below, and offers them as a Bench. */
#pragma once

#include "host/run/buffers.h"
#include "host/run/sampler.h"

/* Each part may use only those above it. */
struct Harness {
    Bench bench;
    ProbeRun run;
    ProgramCache programs;
    BufferPool buffers;
    Launcher launcher;
    ReferenceKernel reference;
    TimerMonitor timer;
    Sampler sampler;
    Measurements waiting; /* Those that the next bench_sample takes. */
};

extern const BenchOperations harness_operations;

typedef struct {
    const Driver *driver;
    const BenchOperations *operations;        /* harness_operations, or a test's variant of them. */
    void (*send)(char tag, const char *text); /* If set, it gets the progress, snapshots and the result. */
} HarnessSetup;

/* Runs the job's probe or health check, and returns its record in `arena`, whatever the outcome. */
ProbeRecord *harness_run(Arena *arena, HarnessSetup setup, const Job *job);
