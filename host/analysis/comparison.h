/* A new report against baselines of the same device: what changed by more than chance? */
#pragma once

#include "host/report/report.h"

/* CHANGED is for a discrete parameter, such as the warp width. WORSE and CHANGED fail the gate. */
typedef enum { CHANGE_SAME, CHANGE_BETTER, CHANGE_WORSE, CHANGE_UNCLEAR, CHANGE_CHANGED } ChangeKind;
extern const char *const outcome_names[];

typedef struct {
    const char *id, *unit;
    ChangeKind outcome;
    const char *reason; /* NULL where the numbers say it all. */
    /* A state's name, or "missing". The numbers are NAN unless it is "measured". */
    const char *state_before, *state_after;
    double before, after; /* `before` is the baselines' geometric mean. */
    /* As fractions of `before`: the change, and the range of change that noise explains. */
    double change, noise_low, noise_high;
} FindingChange;

/* A probe that worked in a baseline and does not now. This fails the gate. */
typedef struct {
    const char *id, *status; /* A status's name, or "missing". */
    const char *reason;
} LostProbe;

typedef LIST_OF(const Report) Baselines;

typedef struct {
    LIST_OF(FindingChange) findings; /* In the baselines' order, then those that only the new report has. */
    LIST_OF(LostProbe) lost_probes;
    LIST_OF(const char) notes; /* Differences in driver, effort or kernel, and other grounds for doubt. */
    bool passed;
} Comparison;

/* Needs at least one baseline. A figure is better or worse if it moved by more than both `threshold` (a
 * fraction) and its noise. Texts in the result may point into the reports. */
Comparison compare_reports(Arena *arena, Baselines baselines, const Report *current, double threshold);

/* The `notes` of a comparison. */
void comparison_add_notes(Arena *arena, Comparison *comparison, Baselines baselines, const Report *current);
