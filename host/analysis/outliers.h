/* Finds the runs that stand out in a fleet of like devices. */
#pragma once

#include "host/analysis/pool.h"

enum {
    MIN_FLEET = 5, /* Fewer reports do not say what is typical. */
    /* Normal noise gets this far about once in 5,000 fleets of a thousand reports with ninety findings. */
    OUTLIER_DEVIATIONS = 6,
    /* Like devices differ by a few percent through binning and cooling, however steady each one is. */
    OUTLIER_PERCENT = 5,
};

typedef enum {
    OUTLIER_DEVICE,  /* The driver or the number of compute units is not the usual one. */
    OUTLIER_PROBE,   /* The probe failed. */
    OUTLIER_FINDING, /* The finding's state or discrete value is not the usual one. */
    OUTLIER_FIGURE,  /* The finding's value is far from the fleet's median. */
} OutlierKind;

typedef struct {
    OutlierKind kind;
    bool bad;       /* Whether it is a fault, which an unlike device or a better figure need not be. */
    const char *id; /* The id of a finding or a probe, or "driver" or "compute units". */
    const char *value, *usual; /* What the device has, and what most have; or the probe's status, and "". */
    const Finding *finding, *typical; /* These are NULL unless it is about a finding. */
} Outlier;

typedef struct {
    const RunSummary *run;
    LIST_OF(const Outlier) outliers;
} FleetMember;

/* The runs of one model of device on one platform at one effort, whatever their drivers and labels. */
typedef LIST_OF(FleetMember) Fleet;
typedef LIST_OF(Fleet) Fleets;

typedef LIST_OF(const Finding) Findings;

/* Sorts the runs into fleets, and judges each fleet of at least MIN_FLEET by its drivers, its numbers of
 * compute units, the probes with these ids and the findings like these. */
Fleets find_outliers(Arena *arena, RunSummaries runs, Texts probes, Findings findings);
