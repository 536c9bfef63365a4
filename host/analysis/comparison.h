/* Compares a new report with baselines of the same device, to find what changed by more than chance. */
#pragma once

#include "host/base/texts.h"
#include "host/report/report.h"

/* CHANGE_CHANGED is for a discrete parameter, such as the warp width. It and CHANGE_WORSE fail the gate. */
typedef enum { CHANGE_SAME, CHANGE_BETTER, CHANGE_WORSE, CHANGE_UNCLEAR, CHANGE_CHANGED } ChangeKind;
extern const char *const outcome_names[];

typedef struct {
    const char *id, *unit;
    ChangeKind outcome;
    const char *reason; /* This is NULL if the numbers need no explanation. */
    /* Each is the name of a state, or "missing". The value is NAN unless the state is "measured". */
    const char *state_before, *state_after;
    double before, after; /* `before` is the baselines' geometric mean. */
    /* The change, and the range of change that noise explains, are fractions of `before`. */
    double change, noise_low, noise_high;
} FindingChange;

/* A probe that worked in a baseline and does not now. This fails the gate. */
typedef struct {
    const char *id, *status; /* `status` is the name of a status, or "missing". */
    const char *reason;
} LostProbe;

typedef LIST_OF(const Report) Baselines;

typedef struct {
    LIST_OF(FindingChange) findings; /* Those that only the new report has come last. */
    LIST_OF(LostProbe) lost_probes;
    Texts notes; /* Differences in driver, effort or kernel, and other grounds for doubt. */
    bool passed;
} Comparison;

/* Needs at least one baseline. A figure is better or worse if it moved by more than both `threshold` (a
 * fraction) and its noise. Strings in the result may point into the reports. */
Comparison compare_reports(Arena *arena, Baselines baselines, const Report *current, double threshold);

/* Returns a comparison's `notes`. */
Texts comparison_notes(Arena *arena, Baselines baselines, const Report *current);
