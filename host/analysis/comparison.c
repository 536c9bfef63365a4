#include "host/analysis/comparison.h"

#include "host/base/text.h"
#include "host/stats/noise_band.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const outcome_names[] = {"same", "better", "worse", "unclear", "changed", NULL};

static const char *const MISSING = "missing";
/* A 95% interval spans this many standard errors. */
static const double ERRORS_PER_INTERVAL = 3.92;
/* An effect that vanishes is a regression only if its noise could not even halve it. */
static const double WIDEST_BAND_TO_MISS = M_LN2;

/* One finding across all reports. */
typedef struct {
    size_t order;
    LIST_OF(const Finding) before;
    const Finding *after;
    Noise *noise; /* NULL unless it is a continuous figure with a positive value in the baselines. */
} History;
typedef LIST_OF(History) Histories;

typedef struct {
    const Finding *finding;
    size_t order;
    bool is_new;
} Sighting;

static int compare_sightings(const void *left, const void *right) {
    const Sighting *a = left;
    const Sighting *b = right;
    int by_id = strcmp(a->finding->id, b->finding->id);
    return by_id ? by_id : (a->order > b->order) - (a->order < b->order);
}

static int compare_histories(const void *left, const void *right) {
    size_t a = (*(History *const *)left)->order;
    size_t b = (*(History *const *)right)->order;
    return (a > b) - (a < b);
}

static size_t add_sightings(Sighting *sightings, size_t count, const Report *report, bool is_new) {
    for (size_t i = 0; i < report->findings.count; i++)
        sightings[count + i] = (Sighting){report->findings.items[i], count + i, is_new};
    return count + report->findings.count;
}

/* By sorting, so that many baselines of many findings stay cheap. */
static Histories gather(Arena *arena, Baselines baselines, const Report *current) {
    size_t total = current->findings.count;
    FOR_EACH (const Report, baseline, baselines)
        total += baseline->findings.count;
    Sighting *sightings = ARENA_ARRAY(arena, Sighting, total);
    size_t count = 0;
    FOR_EACH (const Report, baseline, baselines)
        count = add_sightings(sightings, count, baseline, false);
    count = add_sightings(sightings, count, current, true);
    Histories histories = {0};
    qsort(sightings, count, sizeof *sightings, compare_sightings);
    History *history = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!history || !text_equal(sightings[i].finding->id, sightings[i - 1].finding->id)) {
            history = LIST_ADD(arena, histories, ARENA_NEW(arena, History));
            history->order = sightings[i].order;
        }
        if (sightings[i].is_new)
            history->after = sightings[i].finding;
        else
            LIST_ADD(arena, history->before, sightings[i].finding);
    }
    if (histories.count > 1)
        qsort(histories.items, histories.count, sizeof(History *), compare_histories);
    return histories;
}

/* The newest description of what kind of finding this is. */
static const Finding *latest(const History *history) {
    return history->after ? history->after : history->before.items[history->before.count - 1];
}

static bool is_positive(const Finding *finding) {
    return finding && finding->state == MEASURED && finding->value > 0;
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

static size_t positive_runs(const History *history) {
    size_t runs = 0;
    FOR_EACH (const Finding, finding, history->before)
        runs += is_positive(finding);
    return runs;
}

/* Relative to the first value, so that equal values have exactly that mean. */
static double geometric_mean(const History *history) {
    double first = 0;
    double sum = 0;
    FOR_EACH (const Finding, finding, history->before)
        if (is_positive(finding)) {
            first = first > 0 ? first : finding->value;
            sum += log(finding->value) - log(first);
        }
    return first * exp(sum / (double)positive_runs(history));
}

static Noise noise_of(const History *history) {
    size_t runs = positive_runs(history);
    Noise noise = {.runs = runs, .within_new_run = stated_variance(history->after, runs)};
    double mean = log(geometric_mean(history));
    FOR_EACH (const Finding, finding, history->before) {
        if (is_positive(finding) && noise.runs > 1)
            noise.between_runs += pow(log(finding->value) - mean, 2) / (double)(noise.runs - 1);
        noise.within_runs += stated_variance(finding, runs) / (double)noise.runs;
    }
    return noise;
}

static void estimate_noise(Arena *arena, Histories histories) {
    Noise *noises = ARENA_ARRAY(arena, Noise, histories.count);
    size_t count = 0;
    size_t gated = 0;
    FOR_EACH (History, history, histories)
        if (!latest(history)->discrete && positive_runs(history) > 0) {
            history->noise = &noises[count++];
            *history->noise = noise_of(history);
            gated += latest(history)->better != BETTER_NEITHER;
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

static void judge_figure(const History *history, double threshold, FindingChange *change) {
    Better better = history->after->better;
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

/* The first baseline that came to a result, or else the first of all. */
static const Finding *first_result(const History *history) {
    FOR_EACH (const Finding, finding, history->before)
        if (finding->state != UNDETERMINED)
            return finding;
    return history->before.items[0];
}

/* For discrete parameters, and for figures that are absent or zero on one side. */
static void judge_exactly(const History *history, size_t baseline_count, FindingChange *change) {
    const Finding *before = first_result(history);
    const Finding *after = history->after;
    size_t agreeing = 0;
    bool disagree = false;
    FOR_EACH (const Finding, finding, history->before) {
        if (same_result(finding, after)) {
            decide(change, CHANGE_SAME, same_result(before, after) ? NULL : "as in another of the baselines");
            return;
        }
        agreeing += same_result(finding, before);
        disagree |= finding->state != UNDETERMINED && !same_result(finding, before);
    }
    bool both_measured = before->state == MEASURED && after->state == MEASURED;
    if (!after->discrete) {
        const Noise *noise = history->noise;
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

static FindingChange described(const History *history) {
    FindingChange change = {latest(history)->id,
                            latest(history)->unit,
                            CHANGE_UNCLEAR,
                            NULL,
                            MISSING,
                            MISSING,
                            NAN,
                            NAN,
                            NAN,
                            NAN,
                            NAN};
    if (history->after) {
        change.state_after = finding_state_names[history->after->state];
        change.after = history->after->state == MEASURED ? history->after->value : NAN;
    }
    if (history->noise) {
        change.state_before = finding_state_names[MEASURED];
        change.before = geometric_mean(history);
        change.noise_low = expm1(-history->noise->band);
        change.noise_high = expm1(history->noise->band);
    } else if (history->before.count > 0) {
        const Finding *before = first_result(history);
        change.state_before = finding_state_names[before->state];
        change.before = before->state == MEASURED ? before->value : NAN;
    }
    return change;
}

static bool units_agree(const History *history) {
    FOR_EACH (const Finding, finding, history->before)
        if (!text_equal(finding->unit, history->after->unit))
            return false;
    return true;
}

static FindingChange judge(const History *history, size_t baseline_count, double threshold) {
    FindingChange change = described(history);
    const Finding *after = history->after;
    if (!after || history->before.count == 0)
        change.reason = after ? "no baseline has it" : "the new report lacks it";
    else if (after->state == UNDETERMINED)
        change.reason = after->reason;
    else if (first_result(history)->state == UNDETERMINED)
        change.reason = "no baseline determined it";
    else if (!units_agree(history))
        change.reason = "its unit has changed";
    else if (history->noise && is_positive(after))
        judge_figure(history, threshold, &change);
    else
        judge_exactly(history, baseline_count, &change);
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

    Histories histories = gather(arena, baselines, current);
    estimate_noise(arena, histories);
    FOR_EACH (History, history, histories) {
        FindingChange *change = LIST_ADD(arena, comparison.findings, ARENA_NEW(arena, FindingChange));
        *change = judge(history, baselines.count, threshold);
        comparison.passed &= change->outcome != CHANGE_WORSE && change->outcome != CHANGE_CHANGED;
    }
    comparison_add_notes(arena, &comparison, baselines, current);
    return comparison;
}
