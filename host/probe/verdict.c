#include "host/probe/verdict.h"

#include <math.h>

static const double CLEARANCE = 0.1;

Judgement judge_between(Estimate measured, double predicted, double low, double high) {
    Judgement judgement = {INCONCLUSIVE, predicted, low, high, measured, NULL};
    if (!estimate_known(measured))
        judgement.measured = estimate_unknown();
    else if (measured.high < low - CLEARANCE * fabs(low) || measured.low > high + CLEARANCE * fabs(high))
        judgement.verdict = DIFFERS;
    else if (!(measured.low < low) && !(measured.high > high))
        judgement.verdict = AGREES;
    return judgement;
}

Judgement judge_near(Estimate measured, double predicted, double factor) {
    if (!isfinite(predicted))
        return judge_plainly(INCONCLUSIVE, NAN, "a figure that the prediction needs was not measured");
    return judge_between(measured, predicted, predicted / factor, predicted * factor);
}

Judgement judge_at_least(Estimate measured, double predicted, double min) {
    return judge_between(isfinite(min) ? measured : estimate_unknown(), predicted, min, NAN);
}

Judgement judge_at_most(Estimate measured, double predicted, double max) {
    return judge_between(isfinite(max) ? measured : estimate_unknown(), predicted, NAN, max);
}

Judgement judge_exactly(const Finding *finding, double predicted) {
    if (!finding)
        return judge_plainly(INCONCLUSIVE, predicted, NULL);
    if (finding->state != MEASURED)
        return judge_plainly(finding->state == ABSENT ? DIFFERS : INCONCLUSIVE, predicted, finding->reason);
    return (Judgement){finding->value == predicted ? AGREES : DIFFERS,
                       predicted,
                       predicted,
                       predicted,
                       estimate_exact(finding->value),
                       NULL};
}

Judgement judge_finding(const Finding *finding, double predicted, double low, double high) {
    if (!finding || finding->state != MEASURED)
        return judge_exactly(finding, predicted);
    return judge_between((Estimate){finding->value, finding->low, finding->high}, predicted, low, high);
}

Judgement judge_plainly(Verdict verdict, double predicted, const char *reason) {
    return (Judgement){verdict, predicted, NAN, NAN, estimate_unknown(), reason};
}

Judgement judge_both(Judgement first, Judgement second, const char *if_second_fails) {
    if (first.verdict == DIFFERS || second.verdict == AGREES ||
        (first.verdict != AGREES && second.verdict != DIFFERS))
        return first;
    first.verdict = second.verdict;
    first.reason = second.verdict == DIFFERS
                       ? if_second_fails
                       : "this figure fits, but the rest of the rule could not be settled";
    return first;
}
