/* What the user asked of a run, and what each effort means. */
#pragma once

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/probe/suite.h"

typedef struct {
    const Parameter *parameter;
    const Probe *probe;
    const char *values;
} Override;

typedef struct {
    ProbeSuite suite;
    Effort effort;
    Timer timer;
    uint32_t seed;
    size_t samples;                            /* Exactly this many per point; 0 leaves it to the effort. */
    double max_memory_bytes, deadline_seconds; /* NAN if not given. */
    LIST_OF(Override) overrides;
} Settings;

typedef struct {
    double launch_ns; /* The time of a launch that calibration aims at; 0 for no calibration. */
    size_t min_samples, max_samples;
    /* A point is done when its confidence interval is within `tight_spread` of its median, as a share, or
     * when the probe has sampled for `budget_ns`. */
    double tight_spread, budget_ns;
    double warm_up_ns;       /* The time at full load before the first sample, for the clocks to rise. */
    double deadline_seconds; /* For a whole probe; NAN for none. */
} SamplingRule;

SamplingRule sampling_rule(const Settings *settings);
/* Returns the rule as a sentence for the report. */
const char *describe_sampling(Arena *arena, const Settings *settings);

/* Checks and records one "PROBE.PARAMETER=VALUES". */
bool settings_override(Arena *arena, Settings *settings, const char *assignment, Error *error);
/* Returns the probe's overrides in that form, separated by spaces, or NULL if it has none. If `probe` is
 * NULL, it returns those of all probes, separated by semicolons. */
const char *describe_overrides(Arena *arena, const Settings *settings, const Probe *probe);
/* Records each override of a list that is separated by semicolons. `overrides` may be NULL. */
bool settings_restore(Arena *arena, Settings *settings, const char *overrides, Error *error);

/* Returns the text of the sweep in force: the last override, or else the default for the effort. */
const char *parameter_values(const Settings *settings, const Parameter *parameter);
/* Reads such a text into rising values without repeats. It fails for a value that the parameter forbids. */
bool sweep_parse(Arena *arena, const Parameter *parameter, const char *values, Numbers *sweep, Error *error);

/* Returns the probe, or NULL with an error that suggests the nearest name. */
const Probe *probe_named(Arena *arena, ProbeSuite suite, const char *id, Error *error);
