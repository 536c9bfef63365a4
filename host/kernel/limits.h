/* A device's measured limits, and where a variant stands against them. */
#pragma once

#include "host/probe/analysis.h"
#include "host/probe/suite.h"

/* The released keys of JobRecord.limits. Each cache level N adds "cacheN_bytes" and "cacheN_rate". */
#define LIMIT_DRAM_RATE "dram_rate"
#define LIMIT_FP32_RATE "fp32_rate"
#define LIMIT_FP64_RATE "fp64_rate"
#define LIMIT_LAUNCH_LATENCY "launch_latency_ns"
#define LIMIT_RESIDENT_THREADS "resident_threads"
#define LIMIT_REGISTER_FILE "register_file"
#define LIMIT_LOCAL_BYTES "local_bytes_per_unit"
#define LIMIT_WARP_WIDTH "warp_width"
#define LIMIT_BANKS "banks"
#define LIMIT_TRANSACTION "transaction_bytes"

/* Returns the limits that a report's findings give. Of two rates for one limit, the higher counts. */
Facts limits_from(Arena *arena, ProbeSuite suite, const Report *report);

/* The GPU that the simulated counts are for. What was not measured is that of a typical GPU. */
typedef struct {
    double warp_width, banks, transaction_bytes;
} WarpModel;
WarpModel warp_model(Facts limits);

typedef struct {
    const char *bound; /* As in VariantRecord; NULL if the limits cannot tell. */
    Estimate share;    /* Of that limit. */
    double memory_roof, compute_roof;
    const char *reason; /* It names the limit, or says why there is none. */
} Placement;

/* `time` is in nanoseconds, and may be unknown. */
Placement place_on_roofline(Arena *arena, Facts limits, const VariantRecord *variant, Estimate time);

typedef struct {
    const char *limit; /* As in VariantRecord; NULL if the occupancy is unknown. */
    double share;      /* The resident threads over the most that a compute unit holds. */
    const char *reason;
} Occupancy;

Occupancy calculate_occupancy(Arena *arena, Facts limits, const VariantRecord *variant);
