#include "host/analysis/comparison.h"

#include "host/base/text.h"
#include "host/stats/noise_band.h"

#include <math.h>

const char *const outcome_names[] = {"same", "better", "worse", "unclear", "changed", NULL};

static const char *const MISSING = "missing";
/* A 95% confidence interval spans this many standard errors. */
static const double ERRORS_PER_INTERVAL = 3.92;
/* An effect that vanishes is a regression only if its noise could not even halve it. */
static const double WIDEST_BAND_TO_MISS = M_LN2;

/* One finding across all reports. */
typedef struct {
    const Finding *latest; /* The newest report that has the finding says what kind it is. */
    LIST_OF(const Finding) before;
    LIST_OF(const Finding) positive; /* Those of `before` that have a positive value, and so a logarithm. */
    const Finding *after;
    Noise *noise; /* This is NULL if the finding is discrete or `positive` is empty. */
} FindingRuns;
typedef LIST_OF(FindingRuns) AllRuns;

static bool is_positive(const Finding *finding) {
    return finding && finding->state == MEASURED && finding->value > 0;
}

/* Returns the entry with the finding's id, which is added if need be, and makes the finding its latest. */
static FindingRuns *runs_of(Arena *arena, AllRuns *all, const Finding *finding) {
    size_t i = 0;
    while (i < all->count && !text_equal(all->items[i]->latest->id, finding->id))
        i++;
    if (i == all->count)
        LIST_ADD(arena, *all, ARENA_NEW(arena, FindingRuns));
    all->items[i]->latest = finding;
    return all->items[i];
}

static AllRuns gather(Arena *arena, Baselines baselines, const Report *current) {
    AllRuns all = {0};
    FOR_EACH (const Report, baseline, baselines)
        FOR_EACH (Finding, finding, baseline->findings) {
            FindingRuns *runs = runs_of(arena, &all, finding);
            LIST_ADD(arena, runs->before, finding);
            if (is_positive(finding))
                LIST_ADD(arena, runs->positive, finding);
        }
    FOR_EACH (Finding, finding, current->findings)
        runs_of(arena, &all, finding)->after = finding;
    return all;
}

static double variance_within(double low, double high) {
    double error = log(high / low) / ERRORS_PER_INTERVAL;
    return isfinite(error) ? error * error : 0;
}

/* The general allowance for change between runs counts as one run, so it fades as baselines are added. */
static double stated_variance(const Finding *finding, size_t baselines) {
    if (!is_positive(finding))
        return 0;
    double allowed = variance_within(1 / finding->run_to_run, finding->run_to_run);
    double low = finding->low > 0 ? finding->low : finding->value * finding->value / finding->high;
    double stated = variance_within(low, finding->high);
    return fmax(stated - allowed, 0) + allowed / (double)baselines;
}

/* The sum is relative to the first value, so that equal values have exactly that value as their mean. */
static double geometric_mean(const FindingRuns *runs) {
    double first = runs->positive.items[0]->value;
    double sum = 0;
    FOR_EACH (const Finding, finding, runs->positive)
        sum += log(finding->value) - log(first);
    return first * exp(sum / (double)runs->positive.count);
}

static Noise noise_of(const FindingRuns *runs) {
    size_t count = runs->positive.count;
    Noise noise = {.runs = count, .within_new_run = stated_variance(runs->after, count)};
    double mean = log(geometric_mean(runs));
    FOR_EACH (const Finding, finding, runs->positive) {
        if (count > 1)
            noise.between_runs += pow(log(finding->value) - mean, 2) / (double)(count - 1);
        noise.within_runs += stated_variance(finding, count) / (double)count;
    }
    return noise;
}

static void estimate_noise(Arena *arena, AllRuns all) {
    Noise *noises = ARENA_ARRAY(arena, Noise, all.count);
    size_t count = 0;
    size_t gated = 0;
    FOR_EACH (FindingRuns, runs, all)
        if (!runs->latest->discrete && runs->positive.count > 0) {
            runs->noise = &noises[count++];
            *runs->noise = noise_of(runs);
            gated += runs->latest->better != BETTER_NEITHER;
        }
    noise_bands(noises, count, gated);
}

static void decide(FindingChange *change, ChangeKind outcome, const char *reason) {
    change->outcome = outcome;
    change->reason = reason;
}

static ChangeKind by_direction(Better better, double before, double after) {
    return (after > before) == (better == BETTER_HIGHER) ? CHANGE_BETTER : CHANGE_WORSE;
}

static void judge_figure(const FindingRuns *runs, double threshold, FindingChange *change) {
    Better better = runs->after->better;
    change->change = change->after / change->before - 1;
    if (fabs(change->change) <= threshold)
        decide(change, CHANGE_SAME, NULL);
    else if (change->change >= change->noise_low && change->change <= change->noise_high)
        decide(change, CHANGE_UNCLEAR, "within the noise");
    else if (better == BETTER_NEITHER)
        decide(change, CHANGE_UNCLEAR, "it moved, but neither direction is better");
    else
        decide(change, by_direction(better, change->before, change->after), NULL);
}

static bool same_result(const Finding *a, const Finding *b) {
    return a->state == b->state && (a->state != MEASURED || a->value == b->value);
}

/* Returns the first baseline that determined the finding, or else the first of all. */
static const Finding *first_result(const FindingRuns *runs) {
    FOR_EACH (const Finding, finding, runs->before)
        if (finding->state != UNDETERMINED)
            return finding;
    return runs->before.items[0];
}

/* Judges a discrete parameter, or a figure that is absent or zero on one side. */
static void judge_exactly(const FindingRuns *runs, size_t baseline_count, FindingChange *change) {
    const Finding *before = first_result(runs);
    const Finding *after = runs->after;
    size_t agreeing = 0;
    bool disagree = false;
    FOR_EACH (const Finding, finding, runs->before) {
        if (same_result(finding, after)) {
            decide(change, CHANGE_SAME, same_result(before, after) ? NULL : "as in another of the baselines");
            return;
        }
        agreeing += same_result(finding, before);
        disagree |= finding->state != UNDETERMINED && !same_result(finding, before);
    }
    bool both_measured = before->state == MEASURED && after->state == MEASURED;
    if (!after->discrete) {
        const Noise *noise = runs->noise;
        bool lost = after->better == BETTER_HIGHER && noise && noise->runs == baseline_count &&
                    noise->band < WIDEST_BAND_TO_MISS;
        decide(change, lost ? CHANGE_WORSE : CHANGE_UNCLEAR,
               lost ? "the effect is gone" : "there is no ratio to judge");
    } else if (disagree || 2 * agreeing <= baseline_count) {
        decide(change, CHANGE_UNCLEAR, "the baselines do not agree on it");
    } else if (both_measured && after->better != BETTER_NEITHER) {
        decide(change, by_direction(after->better, before->value, after->value), NULL);
    } else {
        decide(change, CHANGE_CHANGED, NULL);
    }
}

static FindingChange described(const FindingRuns *runs) {
    FindingChange change = {.id = runs->latest->id, .unit = runs->latest->unit, .outcome = CHANGE_UNCLEAR};
    change.state_before = change.state_after = MISSING;
    change.before = change.after = change.change = change.noise_low = change.noise_high = NAN;
    if (runs->after) {
        change.state_after = finding_state_names[runs->after->state];
        change.after = runs->after->value;
    }
    if (runs->noise) {
        change.state_before = finding_state_names[MEASURED];
        change.before = geometric_mean(runs);
        change.noise_low = expm1(-runs->noise->band);
        change.noise_high = expm1(runs->noise->band);
    } else if (runs->before.count > 0) {
        const Finding *before = first_result(runs);
        change.state_before = finding_state_names[before->state];
        change.before = before->value;
    }
    return change;
}

static bool units_agree(const FindingRuns *runs) {
    FOR_EACH (const Finding, finding, runs->before)
        if (!text_equal(finding->unit, runs->after->unit))
            return false;
    return true;
}

static FindingChange judge(const FindingRuns *runs, size_t baseline_count, double threshold) {
    FindingChange change = described(runs);
    const Finding *after = runs->after;
    if (!after || runs->before.count == 0)
        change.reason = after ? "no baseline has it" : "the new report lacks it";
    else if (after->state == UNDETERMINED)
        change.reason = after->reason;
    else if (first_result(runs)->state == UNDETERMINED)
        change.reason = "no baseline determined it";
    else if (!units_agree(runs))
        change.reason = "its unit has changed";
    else if (runs->noise && is_positive(after))
        judge_figure(runs, threshold, &change);
    else
        judge_exactly(runs, baseline_count, &change);
    return change;
}

static void note_if_lost(Arena *arena, Comparison *comparison, const char *id, const Report *current) {
    const ProbeRecord *now = report_probe(current, id);
    if (now && now->status == PROBE_OK)
        return;
    FOR_EACH (LostProbe, known, comparison->lost_probes)
        if (text_equal(known->id, id))
            return;
    LostProbe *lost = LIST_ADD(arena, comparison->lost_probes, ARENA_NEW(arena, LostProbe));
    *lost = (LostProbe){id, now ? probe_status_names[now->status] : MISSING, now ? now->reason : NULL};
}

Comparison compare_reports(Arena *arena, Baselines baselines, const Report *current, double threshold) {
    Comparison comparison = {0};
    FOR_EACH (const Report, baseline, baselines)
        FOR_EACH (ProbeRecord, probe, baseline->probes)
            if (probe->status == PROBE_OK)
                note_if_lost(arena, &comparison, probe->id, current);
    comparison.passed = comparison.lost_probes.count == 0;

    AllRuns all = gather(arena, baselines, current);
    estimate_noise(arena, all);
    FOR_EACH (FindingRuns, runs, all) {
        FindingChange *change = LIST_ADD(arena, comparison.findings, ARENA_NEW(arena, FindingChange));
        *change = judge(runs, baselines.count, threshold);
        comparison.passed &= change->outcome != CHANGE_WORSE && change->outcome != CHANGE_CHANGED;
    }
    comparison_add_notes(arena, &comparison, baselines, current);
    return comparison;
}
