/* Many reports of like devices, and the ones among them that stand out. */
#pragma once

#include "host/render/table.h"

/* Fewer reports do not say what is typical. */
enum { SMALLEST_FLEET = 5 };

typedef struct {
    const RunSummary *summary;
    const char *id; /* A finding, a probe, "driver" or "compute units". */
    const char *title;
    double value, typical; /* NAN unless both are figures. */
    const char *unit;
    const char *shown, *shown_typical, *difference;
    Tone tone;
} Outlier;

/* One model of device on one platform at one effort, whatever the driver and the labels. */
typedef struct {
    const char *label;
    RunSummaries summaries;
    LIST_OF(Outlier) outliers; /* By trial. */
    size_t odd_trials;
} Fleet;
typedef LIST_OF(Fleet) Fleets;

/* Only the findings and probes that the patterns pick are judged. */
Fleets report_set_fleets(const ReportSet *set);

/* The host if it is recorded, with the file if the host has several reports; else the file. */
const char *trial_name(Arena *arena, const Fleet *fleet, const RunSummary *summary);

Table *fleet_table(Arena *arena, Fleets fleets);
/* A sentence per fleet, then the rule. */
Texts fleet_paragraphs(Arena *arena, Fleets fleets);
