/* Whether something outside a probe changed its times, and what that leaves of its figures. */
#pragma once

#include "host/stats/estimate.h"

typedef struct {
    double doubt;      /* The factor by which an absolute figure may be off; 1 if undisturbed. */
    const char *cause; /* NULL if undisturbed. */
} Disturbance;

/* From the stored samples and facts alone. */
Disturbance disturbance_of(const ProbeRecord *record);

/* A rate or a time from a disturbed probe, with its interval opened to the doubt. Ratios, which are paired
 * round by round, and counts and sizes come back as they are. */
Estimate allow_for_disturbance(const ProbeRecord *record, Estimate estimate, const char *unit);

/* A probe's second or two of samples cannot show what changes more slowly. On a CPU, whose clock, caches and
 * memory other work shares, that is most of the error, so a measured finding's interval is widened for it. */
void allow_for_run_to_run(const Device *device, Finding *finding);

/* Sets `disturbed` on each probe and on the run, and adds a notice for each cause. */
void mark_disturbance(Report *report);
