#include "host/render/pool.h"

#include "host/base/text.h"
#include "host/stats/estimate.h"

#include <math.h>

/* One figure over the runs. */
typedef struct {
    Numbers values;
    double low, high; /* The span of the runs' own intervals. */
} Spread;

/* A probe's record in the pooled report, with a spread for each point of each series. */
typedef struct {
    ProbeRecord *record;
    Spread **spreads;
} Curves;

struct Pool {
    Arena *arena;
    Report *pooled;
    LIST_OF(Report) kept; /* The reports that the pooled one points into. */
    LIST_OF(Curves) curves;
};

Pool *pool_new(void) {
    Arena *arena = arena_new();
    Pool *pool = ARENA_NEW(arena, Pool);
    pool->arena = arena;
    return pool;
}

void pool_free(Pool *pool) {
    if (!pool)
        return;
    FOR_EACH (Report, report, pool->kept)
        report_free(report);
    arena_free(pool->arena);
}

static void spread_add(Arena *arena, Spread *spread, double value, double low, double high) {
    if (isnan(value))
        return;
    spread->low = fmin(spread->values.count ? spread->low : value, fmin(low, value));
    spread->high = fmax(spread->values.count ? spread->high : value, fmax(high, value));
    numbers_add(arena, &spread->values, value);
}

static void spread_settle(Spread spread, double *value, double *low, double *high) {
    Estimate median = estimate_median(spread.values.values, spread.values.count);
    bool few = spread.values.count > 0 && spread.values.count < RUNS_FOR_AN_INTERVAL;
    *value = median.value;
    *low = few ? spread.low : median.low;
    *high = few ? spread.high : median.high;
}

static void add_curves(Pool *pool, Curves *curves, const ProbeRecord *probe) {
    for (size_t s = 0; s < curves->record->series.count; s++) {
        const Series *wanted = curves->record->series.items[s], *series = probe_series(probe, wanted->id);
        for (size_t p = 0; series && p < wanted->points.count; p++) {
            const Point *like = wanted->points.items[p];
            const Point *point = like->id ? series_case(series, like->id) : series_point(series, like->x);
            if (point)
                spread_add(pool->arena, &curves->spreads[s][p], point->y, point->low, point->high);
        }
    }
}

/* Returns whether the pooled report now points into the probe's record. */
static bool add_probe(Pool *pool, ProbeRecord *probe) {
    ProbeRecord *record = report_probe(pool->pooled, probe->id);
    bool adopted = !record || (record->status != PROBE_OK && probe->status == PROBE_OK);
    if (!record)
        record = LIST_ADD(pool->arena, pool->pooled->probes, probe);
    else if (adopted)
        *record = *probe;
    if (probe->status != PROBE_OK)
        return adopted;
    record->disturbed |= probe->disturbed;
    Curves *curves = NULL;
    FOR_EACH (Curves, known, pool->curves)
        curves = known->record == record ? known : curves;
    if (!curves) {
        curves = LIST_ADD(pool->arena, pool->curves, ARENA_NEW(pool->arena, Curves));
        *curves = (Curves){record, ARENA_ARRAY(pool->arena, Spread *, record->series.count)};
        for (size_t s = 0; s < record->series.count; s++)
            curves->spreads[s] = ARENA_ARRAY(pool->arena, Spread, record->series.items[s]->points.count);
    }
    add_curves(pool, curves, probe);
    return adopted;
}

static void add_notice(Pool *pool, const char *about, const char *text) {
    Remark *notice = LIST_ADD(pool->arena, pool->pooled->notices, ARENA_NEW(pool->arena, Remark));
    *notice = (Remark){arena_text(pool->arena, about), arena_text(pool->arena, text)};
}

static bool has_notice(const Report *report, const char *about) {
    FOR_EACH (Remark, notice, report->notices)
        if (text_equal(notice->about, about))
            return true;
    return false;
}

/* Returns whether the pooled report now points into this one. */
static bool merge(Pool *pool, Report *report) {
    Report *pooled = pool->pooled;
    bool adopted = false;
    FOR_EACH (ProbeRecord, probe, report->probes)
        adopted |= add_probe(pool, probe);
    FOR_EACH (Finding, finding, report->findings)
        if (!report_finding(pooled, finding->id)) {
            LIST_ADD(pool->arena, pooled->findings, finding);
            adopted = true;
        }
    FOR_EACH (Claim, claim, report->claims)
        if (!report_claim(pooled, claim->id)) {
            LIST_ADD(pool->arena, pooled->claims, claim);
            adopted = true;
        }
    FOR_EACH (Remark, notice, report->notices)
        if (!has_notice(pooled, notice->about))
            add_notice(pool, notice->about, notice->text);
    pooled->run.disturbed |= report->run.disturbed;
    pooled->run.complete &= report->run.complete;
    pooled->run.timer = report->run.timer == TIMER_HOST ? TIMER_HOST : pooled->run.timer;
    return adopted;
}

/* The copies borrow their lasting text from the pooled report. */
static RunSummary *trial_of(Pool *pool, const Report *report, const char *path) {
    Arena *arena = pool->arena;
    RunSummary *summary = ARENA_NEW(arena, RunSummary);
    *summary = (RunSummary){arena_text(arena, path), {.device = pool->pooled->device}};
    Report *outcome = &summary->outcome;
    outcome->device.host = arena_text(arena, report->device.host);
    outcome->run.effort = report->run.effort;
    outcome->run.disturbed = report->run.disturbed;
    FOR_EACH (ProbeRecord, probe, report->probes) {
        ProbeRecord *copy = LIST_ADD(arena, outcome->probes, ARENA_NEW(arena, ProbeRecord));
        *copy = (ProbeRecord){.id = report_probe(pool->pooled, probe->id)->id,
                              .status = probe->status,
                              .reason = arena_text(arena, probe->reason)};
    }
    FOR_EACH (Finding, finding, report->findings) {
        const Finding *lasting = report_finding(pool->pooled, finding->id);
        if (!text_equal(finding->unit, lasting->unit))
            continue;
        Finding *copy = LIST_ADD(arena, outcome->findings, arena_copy(arena, lasting, 1, sizeof *lasting));
        copy->state = finding->state == MEASURED && isnan(finding->value) ? UNDETERMINED : finding->state;
        copy->value = finding->value, copy->low = finding->low, copy->high = finding->high;
        copy->reason = text_equal(finding->reason, lasting->reason) ? lasting->reason
                                                                    : arena_text(arena, finding->reason);
    }
    FOR_EACH (Claim, claim, report->claims) {
        const Claim *lasting = report_claim(pool->pooled, claim->id);
        Claim *copy = LIST_ADD(arena, outcome->claims, arena_copy(arena, lasting, 1, sizeof *lasting));
        copy->verdict = claim->verdict, copy->predicted = claim->predicted;
        copy->measured = claim->measured, copy->low = claim->low, copy->high = claim->high;
        copy->accept_low = claim->accept_low, copy->accept_high = claim->accept_high;
        copy->reason =
            text_equal(claim->reason, lasting->reason) ? lasting->reason : arena_text(arena, claim->reason);
    }
    return summary;
}

RunSummary *pool_add(Pool *pool, Report *report, const char *path) {
    bool first = !pool->pooled;
    if (first)
        pool->pooled = report;
    bool needed = merge(pool, report) || first;
    RunSummary *summary = trial_of(pool, report, path);
    if (needed)
        LIST_ADD(pool->arena, pool->kept, report);
    else
        report_free(report);
    return summary;
}

size_t majority_of(const void *const *items, size_t count, Alike *alike, const void **winner) {
    size_t lead = 0, votes = 0; /* Boyer and Moore's vote. */
    for (size_t i = 0; i < count; i++) {
        *winner = lead ? *winner : items[i];
        lead = alike(*winner, items[i]) ? lead + 1 : lead - 1;
    }
    for (size_t i = 0; i < count; i++)
        votes += alike(*winner, items[i]);
    return 2 * votes > count ? votes : 0;
}

bool findings_alike(const void *first, const void *second) {
    const Finding *a = first, *b = second;
    return a->state == b->state && (a->state != MEASURED || !a->discrete || a->value == b->value);
}

static bool verdicts_alike(const void *a, const void *b) {
    return ((const Claim *)a)->verdict == ((const Claim *)b)->verdict;
}

/* A run in which the probe did not work has no say. */
static bool has_a_say(const RunSummary *summary, const char *probe) {
    const ProbeRecord *record = report_probe(&summary->outcome, probe);
    return !record || record->status == PROBE_OK;
}

/* These two return whether the runs are of one mind. `votes` has room for one per trial. */
static bool settle_finding(Arena *scratch, Finding *finding, RunSummaries summaries, const void **votes) {
    size_t count = 0;
    FOR_EACH (RunSummary, summary, summaries)
        if (has_a_say(summary, finding->probe) &&
            (votes[count] = report_finding(&summary->outcome, finding->id)))
            count++;
    if (!count)
        return true;
    const void *winner = NULL;
    size_t majority = majority_of(votes, count, findings_alike, &winner);
    *finding = *(const Finding *)winner;
    Spread spread = {0};
    for (size_t i = 0; majority && i < count; i++) {
        const Finding *vote = votes[i];
        if (vote->state == MEASURED && findings_alike(vote, winner))
            spread_add(scratch, &spread, vote->value, vote->low, vote->high);
    }
    spread_settle(spread, &finding->value, &finding->low, &finding->high);
    if (!majority) {
        finding->state = UNDETERMINED;
        finding->reason = "the runs disagree";
    } else if (count > 1 && finding->state == MEASURED) {
        finding->reason = NULL; /* It quotes one run's figures. */
    }
    return majority == count;
}

static bool settle_claim(Arena *scratch, Claim *claim, RunSummaries summaries, const void **votes) {
    size_t count = 0;
    FOR_EACH (RunSummary, summary, summaries)
        if (has_a_say(summary, claim->probe) && (votes[count] = report_claim(&summary->outcome, claim->id)))
            count++;
    if (!count)
        return true;
    const void *winner = NULL;
    size_t majority = majority_of(votes, count, verdicts_alike, &winner);
    *claim = *(const Claim *)winner;
    if (count > 1 && !isnan(claim->measured))
        claim->reason = NULL; /* It quotes one run's figures. */
    Spread measured = {0}, predicted = {0};
    for (size_t i = 0; i < count; i++) {
        const Claim *vote = votes[i];
        if (majority && !verdicts_alike(vote, winner))
            continue;
        spread_add(scratch, &measured, vote->measured, vote->low, vote->high);
        spread_add(scratch, &predicted, vote->predicted, NAN, NAN);
    }
    double unused = 0;
    spread_settle(measured, &claim->measured, &claim->low, &claim->high);
    spread_settle(predicted, &claim->predicted, &unused, &unused);
    if (!majority) {
        claim->verdict = INCONCLUSIVE;
        claim->reason = "the runs disagree";
    }
    return majority == count;
}

/* The first run's advice stands only where the runs agree on what it follows from. */
static void drop_advice(Pool *pool, Texts disputed) {
    Remarks kept = {0};
    FOR_EACH (Remark, advice, pool->pooled->advice)
        if (!texts_contain(disputed, advice->about))
            LIST_ADD(pool->arena, kept, advice);
    pool->pooled->advice = kept;
}

static void note_failures(Pool *pool, const ProbeRecord *probe, RunSummaries summaries) {
    size_t failures = 0;
    FOR_EACH (RunSummary, summary, summaries) {
        const ProbeRecord *record = report_probe(&summary->outcome, probe->id);
        failures += record && probe_failed(record);
    }
    if (failures && !probe_failed(probe))
        add_notice(
            pool, probe->id,
            arena_format(pool->arena, "%s failed in %zu of %zu runs.", probe->id, failures, summaries.count));
}

void pool_finish(Pool *pool, RunSummaries summaries) {
    if (summaries.count < 2)
        return;
    Arena *scratch = arena_new();
    const void **votes = ARENA_ARRAY(scratch, const void *, summaries.count);
    Texts disputed = {0};
    FOR_EACH (Finding, finding, pool->pooled->findings)
        if (!settle_finding(scratch, finding, summaries, votes))
            LIST_ADD(scratch, disputed, finding->id);
    FOR_EACH (Claim, claim, pool->pooled->claims)
        if (!settle_claim(scratch, claim, summaries, votes))
            LIST_ADD(scratch, disputed, claim->id);
    drop_advice(pool, disputed);
    if (disputed.count)
        add_notice(pool, disputed.items[0],
                   arena_format(pool->arena,
                                "The %zu runs do not all agree on %s. A majority is shown, if any.",
                                summaries.count, texts_joined(scratch, disputed, ", ")));
    FOR_EACH (ProbeRecord, probe, pool->pooled->probes)
        note_failures(pool, probe, summaries);
    FOR_EACH (Curves, curves, pool->curves)
        for (size_t s = 0; s < curves->record->series.count; s++)
            for (size_t p = 0; p < curves->record->series.items[s]->points.count; p++) {
                Point *point = curves->record->series.items[s]->points.items[p];
                spread_settle(curves->spreads[s][p], &point->y, &point->low, &point->high);
            }
    arena_free(scratch);
}
