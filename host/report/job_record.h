/* What a report of `warpgauge kernel` holds besides its samples. Only report.h includes this file. */
#pragma once

/* The id of the job's one probe, and of the series that has a case for each variant that was timed. */
#define JOB_PROBE "kernel"
#define JOB_SERIES "time"

typedef enum {
    LINE_GLOBAL_LOAD,
    LINE_GLOBAL_STORE,
    LINE_GLOBAL_ATOMIC,
    LINE_LOCAL_LOAD,
    LINE_LOCAL_STORE,
    LINE_LOCAL_ATOMIC,
    LINE_BRANCH
} LineOperation;
extern const char *const line_operation_names[];

/* What one kind of operation on one source line did in a simulator, summed over the simulated warps. */
typedef struct {
    const char *file; /* required */
    double line;      /* required */
    const char *text;
    LineOperation operation;
    double requests; /* How often a warp executed it. */
    /* Global memory: the transactions, and the fewest that could have moved the same bytes. */
    double transactions, min_transactions;
    double bank_conflicts;     /* Local memory: the passes over the banks beyond the fewest possible. */
    double divergent_branches; /* The requests at which a warp's lanes went different ways. */
    const char *extra;
} LineCount;
typedef LIST_OF(LineCount) LineCounts;

typedef struct {
    const char *name; /* required */
    ProbeStatus status;
    const char *reason;
    /* From the job. */
    const char *source, *kernel, *options;
    Numbers global, local;
    double bytes, flops;
    double buffer_bytes; /* The size of all its buffers together. */
    bool fp64;           /* Whether its flops are of double precision. */
    double chunks;       /* Known only if transfers are timed with it. */
    /* From its first launch. `compared_with` is NULL if files gave every expected value. */
    const char *compared_with;
    bool changes_no_output;
    double nan_outputs;      /* The elements of its outputs that are NaN, if any. */
    bool overwrites_outputs; /* Whether they were shown to need no restoring between its own launches. */
    double registers, spill_bytes, local_bytes;
    /* Derived by the analysis from the job's `limits`. */
    const char *bound; /* "memory", "compute" or "launch" */
    double memory_roof, compute_roof;
    const char *occupancy_limit; /* "threads", "registers" or "local memory" */
    LineCounts simulated_counts;
    const char *counts_reason; /* Why there are none. */
    const char *extra;
} VariantRecord;
typedef LIST_OF(VariantRecord) VariantRecords;

typedef struct {
    const char *name; /* NULL in a report of probes. */
    const char *description;
    /* When the report that gave the limits was begun, and what speaks against trusting them. */
    const char *against, *against_doubt;
    Facts limits; /* host/kernel/limits.h has the keys. */
    VariantRecords variants;
    const char *extra;
} JobRecord;
