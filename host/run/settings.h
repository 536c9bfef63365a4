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
    size_t samples;          /* Exactly this many per point; 0 leaves it to the effort. */
    double max_memory_bytes; /* NAN if not given, as is the next. */
    double deadline_seconds;
    LIST_OF(Override) overrides;
} Settings;

typedef struct {
    double launch_ns; /* What calibration aims at; 0 for no calibration. */
    size_t min_samples, max_samples;
    double tight_spread;     /* A point is done when its interval is within this share of its median... */
    double budget_ns;        /* ...or when the probe has sampled for this long. */
    double warm_up_ns;       /* Of full load before the first sample, for the clocks to rise. */
    double deadline_seconds; /* For a whole probe; NAN for none. */
} SamplingRule;

SamplingRule sampling_rule(const Settings *settings);
const char *describe_sampling(Arena *arena, const Settings *settings);

/* Checks and records one "PROBE.PARAMETER=VALUES". */
bool settings_override(Arena *arena, Settings *settings, const char *assignment, Error *error);
/* The probe's overrides, in that form and separated by spaces; NULL if it has none. With no probe, those of
 * all, separated by semicolons. */
const char *describe_overrides(Arena *arena, const Settings *settings, const Probe *probe);
/* Records such a list again. Accepts NULL. */
bool settings_restore(Arena *arena, Settings *settings, const char *overrides, Error *error);

/* The sweep in force, as text. */
const char *parameter_values(const Settings *settings, const Parameter *parameter);
/* Rising, without repeats. */
bool sweep_parse(Arena *arena, const Parameter *parameter, const char *values, Numbers *sweep, Error *error);

/* The probe, or NULL and a message that suggests the nearest name. */
const Probe *probe_named(Arena *arena, ProbeSuite suite, const char *id, Error *error);
