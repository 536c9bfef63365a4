/* What a run's settings mean. They are kept as a report keeps them, in a Run, but its `timer` is the one that
 * was asked for. */
#pragma once

#include "host/base/error.h"
#include "host/base/texts.h"
#include "host/probe/suite.h"

typedef struct {
    double launch_ns; /* The time of a launch that calibration aims at; 0 for no calibration. */
    size_t min_samples, max_samples;
    /* A point is done when its confidence interval is within `tight_spread` of its median, as a share, or
     * when the probe has sampled for `budget_ns`. */
    double tight_spread, budget_ns;
    double warm_up_ns;       /* The least time at full load before the first sample. */
    double deadline_seconds; /* For a whole probe; NAN for none. */
} SamplingRule;

SamplingRule sampling_rule(const Run *settings);
/* These return the rule as a sentence for a report of probes, and for one of a kernel job. */
const char *describe_sampling(Arena *arena, const Run *settings);
const char *describe_job_sampling(Arena *arena, const Run *settings);

/* Checks one "PROBE.PARAMETER=VALUES", and records it in place of any other for that parameter. */
bool settings_override(Arena *arena, ProbeSuite suite, Run *settings, const char *assignment, Error *error);
/* Returns the probe's overrides in that form, separated by spaces, or NULL if it has none. */
const char *describe_overrides(Arena *arena, const Run *settings, const Probe *probe);

/* Reads the sweep in force, which is the override or else the default for the effort, as rising values
 * without repeats. It fails for a value that the parameter forbids. */
bool settings_sweep(Arena *arena, const Run *settings, const Probe *probe, const char *name, Numbers *sweep,
                    Error *error);

/* Returns the probe, or NULL with an error that suggests the nearest name. */
const Probe *probe_named(Arena *arena, ProbeSuite suite, const char *id, Error *error);
