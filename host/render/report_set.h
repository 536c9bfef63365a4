/* What is rendered: reports gathered by device, and the user's choices about them. */
#pragma once

#include "host/analysis/outliers.h"
#include "host/probe/suite.h"

/* The runs of one device that may be pooled. They make a column of the tables and a curve of the plots. */
typedef struct {
    const char *label;    /* It says so if the device is simulated. */
    const Report *report; /* The pooled report. */
    Pool pool;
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

/* An empty set has an arena and a suite, and is otherwise zero. */
typedef struct {
    Arena *arena;
    ProbeSuite suite; /* It says how findings are shown, and has the methods and kernels. */
    LIST_OF(DeviceResults) devices;
    RunSummaries runs;              /* In the order given. */
    Texts patterns;                 /* They pick findings, claims and plots. With none, all are picked. */
    const DeviceResults *reference; /* If there is one, findings are shown as multiples of its own. */
    unsigned parts;                 /* A sum of PART_BITs. */
    bool standalone, colour;
} ReportSet;

/* Makes a finished set of one report, which stays the caller's and must outlive the set. */
ReportSet report_set_of(Arena *arena, ProbeSuite suite, const Report *report, unsigned parts);

/* Takes the report over. `label` may be NULL; reports with different labels are never pooled. */
void report_set_add(ReportSet *set, Report *report, const char *path, const char *label);
/* Pools the runs and labels the devices. Call it once, after the last report. */
void report_set_finish(ReportSet *set);
void report_set_free_reports(ReportSet *set);

/* Whether a pattern, with shell wildcards, matches the id or its probe. */
bool pattern_matches(const char *pattern, const char *id, const char *probe);
bool report_set_picks(const ReportSet *set, const char *id, const char *probe);
/* Whether the patterns pick a series: by its probe, as PROBE.SERIES or as PROBE.PLOT. */
bool report_set_picks_series(const ReportSet *set, Arena *arena, const char *probe, const Series *series);

typedef LIST_OF(const Claim) Claims;

/* These list one record of each id that the patterns pick, in the patterns' order and then the reports'. */
Findings report_set_findings(const ReportSet *set);
Claims report_set_claims(const ReportSet *set);
/* Returns a probe's record from the first device that has it, or NULL. */
const ProbeRecord *report_set_probe(const ReportSet *set, const char *id);
/* Only the findings and probes that the patterns pick are judged. */
Fleets report_set_fleets(const ReportSet *set);

/* Adds "(simulated)" to the label if that is true and the label does not say it. */
const char *marked_label(Arena *arena, const char *label, const Device *device);
