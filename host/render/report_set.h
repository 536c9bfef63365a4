/* What is rendered: reports gathered by device, and the user's choices about them. */
#pragma once

#include "host/probe/suite.h"

typedef LIST_OF(const char) Texts;

/* What is kept of every report: its device, statuses, findings and verdicts, without curves or prose. */
typedef struct {
    const char *path;
    Report outcome;
} RunSummary;
typedef LIST_OF(RunSummary) RunSummaries;

typedef struct Pool Pool;

/* One device with one driver at one effort: a column of the tables and a curve of the plots. */
typedef struct {
    const char *label;    /* Says so if the device is simulated. */
    const Report *report; /* Its runs, pooled. */
    RunSummaries summaries;
    Pool *pool;
} DeviceResults;

/* The parts of a document, in order. */
typedef enum {
    PART_DEVICE,
    PART_FLEET,
    PART_FINDINGS,
    PART_PLOTS,
    PART_MEMORY,
    PART_CLAIMS,
    PART_NOTICES,
    PART_ADVICE,
    PART_METHODS,
    PART_POINTS,
    PART_COUNT
} Part;
extern const char *const part_names[];
#define PART_BIT(part) (1U << (part))

typedef struct {
    Arena *arena;
    ProbeSuite suite; /* Says how findings are shown, and has the methods and kernels. */
    LIST_OF(DeviceResults) devices;
    RunSummaries summaries;         /* In the order given. */
    Texts patterns;                 /* Pick findings, claims and plots; none picks all. */
    const DeviceResults *reference; /* Findings are shown as multiples of its own. */
    unsigned parts;                 /* PART_BITs. */
    bool standalone, colour;
} ReportSet;

ReportSet *report_set_new(ProbeSuite suite);
void report_set_free(ReportSet *set);

/* A study of one report, which must outlive it. */
ReportSet *report_set_of(ProbeSuite suite, const Report *report);

/* Takes the report over, and frees it at once unless it brings something that its subject lacks.
 * `label` may be NULL; reports with different labels are never pooled. */
void report_set_add(ReportSet *set, Report *report, const char *path, const char *label);
/* Pools and labels the subjects. Call it once, after the last report. */
void report_set_finish(ReportSet *set);

/* Whether a pattern, with shell wildcards, matches the id or its probe. */
bool pattern_matches(const char *pattern, const char *id, const char *probe);
/* The index of the first pattern that matches, 0 if there are no patterns, or -1. */
int report_set_rank(const ReportSet *set, const char *id, const char *probe);

/* Whether the patterns pick a series: by its probe, as PROBE.SERIES or as PROBE.PLOT. */
bool report_set_picks_series(const ReportSet *set, Arena *arena, const char *probe, const Series *series);

/* The label, with "(simulated)" if that is true and not yet said. */
const char *marked_label(Arena *arena, const char *label, const Device *device);

/* What tells apart two reports of one model of device; NULL if it is not known. */
typedef const char *Trait(Arena *arena, const Report *report);
Trait driver_trait, units_trait;

bool texts_contain(Texts texts, const char *text);
const char *texts_joined(Arena *arena, Texts texts, const char *separator);
