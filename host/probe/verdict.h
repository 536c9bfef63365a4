/* Turns a measurement and a fixed band into a verdict. */
#pragma once

#include "host/stats/estimate.h"

typedef struct {
    Verdict verdict;
    double predicted, accept_low, accept_high;
    Estimate measured;
    const char *reason; /* If NULL, a sentence is made from the numbers. */
} Judgement;

/* AGREES when the whole interval is in the band, DIFFERS when it is clear of the band by a further 10%, and
 * otherwise INCONCLUSIVE. One run's interval understates the change between runs, and that gap keeps a figure
 * near the edge from flipping between the two. An open end is NAN. */
Judgement judge_between(Estimate measured, double predicted, double low, double high);
Judgement judge_near(Estimate measured, double predicted, double factor);
Judgement judge_at_least(Estimate measured, double predicted, double min);
Judgement judge_at_most(Estimate measured, double predicted, double max);

/* For a discrete parameter: equal agrees; different or absent differs. Accepts NULL. */
Judgement judge_exactly(const Finding *finding, double predicted);

/* A finding against a band; if it is not measured, its reason is the verdict's. Accepts NULL. */
Judgement judge_finding(const Finding *finding, double predicted, double low, double high);

/* A verdict without a measurement. The reason for UNTESTED names the hardware that is lacking. */
Judgement judge_plainly(Verdict verdict, double predicted, const char *reason);

/* For a claim that needs both to hold. The figures are those of `first`; when `second` decides,
 * `if_second_fails` is the reason. */
Judgement judge_both(Judgement first, Judgement second, const char *if_second_fails);
