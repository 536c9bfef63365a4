/* The analysis of a kernel job. To the rest of the host it is one more probe. */
#pragma once

#include "host/probe/descriptor.h"

typedef enum {
    VARIANT_TIME,
    VARIANT_SPEEDUP,
    VARIANT_BANDWIDTH,
    VARIANT_FLOPS,
    VARIANT_SHARE,
    VARIANT_OCCUPANCY,
    VARIANT_FIGURE_COUNT
} VariantFigure;

/* As in "kernel.tiled.time". */
const char *variant_finding_id(Arena *arena, const VariantRecord *variant, VariantFigure figure);
/* Returns a probe that declares the findings of each of the job's variants. It cannot measure. */
const Probe *job_probe(Arena *arena, const JobRecord *job);
