#include "bench/common/slowdown.h"

static const double MAX_IMBALANCE = 2.5;

void set_slowdown(const Analysis *analysis, const char *id, Estimate slowdown, const char *cause) {
    if (slowdown.high <= FREE)
        set_absent(analysis, id,
                   arena_format(analysis->arena, "%s costs at most %g times as much", cause, FREE));
    else if (slowdown.low <= FREE)
        set_undetermined(analysis, id,
                         arena_format(analysis->arena, "noise hides whether %s costs more", cause));
    else
        set_finding(analysis, id, slowdown, NULL);
}

Estimate share_of_sum(const Analysis *analysis, const char *series, const char *other, const char *both) {
    Estimate apart = estimate_sum(estimate_exact(1), case_estimate(analysis, series, other));
    return estimate_quotient(case_estimate(analysis, series, both), apart);
}

bool is_unbalanced(const Analysis *analysis, const char *series, const char *other) {
    double ratio = case_estimate(analysis, series, other).value;
    return ratio < 1 / MAX_IMBALANCE || ratio > MAX_IMBALANCE;
}
