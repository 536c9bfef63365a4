/* The passes over a report: every probe's findings, then every probe's predictions and verdicts. */
#include "host/analysis/analyze.h"

#include "host/base/text.h"
#include "host/probe/disturbance.h"
#include "host/probe/throttling.h"
#include "host/report/layout.h"
#include "host/report/units.h"

#include <math.h>

/* A lone sample has no interval, and only a simulator is known to be free of noise. */
static bool lacks_intervals(const Analysis *analysis) {
    const Report *report = analysis->report;
    bool simulated = report->device.simulated ||
                     (report->run.effort == EFFORT_TINY && text_equal(report->run.timer_asked, "events"));
    size_t max_samples = 0;
    FOR_EACH (Series, series, analysis->record->series)
        FOR_EACH (Point, point, series->points)
            max_samples = point->samples_ns.count > max_samples ? point->samples_ns.count : max_samples;
    return max_samples == 1 && !simulated;
}

static bool has_result(const Analysis *analysis) {
    return analysis->record->status == PROBE_OK && !lacks_intervals(analysis);
}

static const char *why_no_result(const Analysis *analysis) {
    const ProbeRecord *record = analysis->record;
    if (record->status == PROBE_OK)
        return "one sample of each point cannot show its noise; raise --samples";
    if (record->status == PROBE_NOT_RUN)
        return "the probe was not run";
    return arena_format(analysis->arena, "the probe %s: %s",
                        record->status == PROBE_SKIPPED ? "was skipped" : "failed",
                        record->reason ? record->reason : probe_status_names[record->status]);
}

static void forget_derived(ProbeRecord *record) {
    FOR_EACH (Series, series, record->series) {
        series->marks.items = NULL;
        series->marks.count = 0;
        FOR_EACH (Point, point, series->points)
            point->predicted = NAN;
    }
}

static void declare_finding(const Analysis *analysis, const FindingSpec *spec, const Report *earlier) {
    Finding *finding =
        LIST_ADD(analysis->arena, analysis->report->findings, layout_new(analysis->arena, &finding_layout));
    const Finding *before = report_finding(earlier, spec->id);
    finding->id = spec->id;
    finding->probe = analysis->record->id;
    finding->title = spec->title;
    finding->unit = spec->unit;
    finding->state = UNDETERMINED;
    finding->better = spec->better;
    finding->discrete = spec->discrete;
    finding->reported = fact_get(analysis->report->device.reported, spec->reported);
    finding->documented = spec->documented > 0 ? spec->documented : NAN;
    finding->extra = before ? before->extra : NULL;
}

/* Gives a reason to each finding that the probe left alone, or drops it if it is optional. */
static void close_findings(const Analysis *analysis, const FindingSpec *spec, size_t first) {
    Report *report = analysis->report;
    size_t kept = first;
    for (size_t i = first; i < report->findings.count; i++, spec++) {
        Finding *finding = report->findings.items[i];
        bool untouched = finding->state == UNDETERMINED && !finding->reason;
        if (untouched)
            finding->reason =
                has_result(analysis) ? "the measurements do not show it" : why_no_result(analysis);
        report->findings.items[i] = NULL;
        if (!untouched || !spec->optional)
            report->findings.items[kept++] = finding;
    }
    report->findings.count = kept;
}

static void notice_lowered_limits(const Analysis *analysis) {
    const ProbeRecord *record = analysis->record;
    double group = fact_get(record->facts, FACT_LOWERED_GROUP),
           buffer = fact_get(record->facts, FACT_LOWERED_BUFFER);
    if (group > 0)
        add_notice(analysis,
                   "The driver refused groups that it advertises, so %s ran with groups of at most %.0f.",
                   record->id, group);
    if (buffer > 0)
        add_notice(analysis,
                   "The driver refused memory that it advertises, so %s ran with buffers of at most %s.",
                   record->id, format_quantity(analysis->arena, buffer, "B"));
}

static void infer_findings(const Analysis *analysis, const Probe *probe, const Report *earlier) {
    size_t first = analysis->report->findings.count;
    analysis->record->title = probe->title;
    analysis->record->question = probe->question;
    forget_derived(analysis->record);
    derive_points(analysis->record);
    allow_for_slow_spells(analysis);
    notice_lowered_limits(analysis);
    for (const FindingSpec *spec = probe->findings; spec->id; spec++)
        declare_finding(analysis, spec, earlier);
    if (has_result(analysis))
        probe->infer(analysis);
    close_findings(analysis, probe->findings, first);
}

static const char *describe_band(Arena *arena, const Judgement *judgement, const char *unit) {
    const char *low = format_quantity(arena, judgement->accept_low, unit);
    const char *high = format_quantity(arena, judgement->accept_high, unit);
    if (isnan(judgement->accept_low) || isnan(judgement->accept_high))
        return isnan(judgement->accept_low) ? arena_format(arena, "at most %s", high)
                                            : arena_format(arena, "at least %s", low);
    return text_equal(low, high) ? low : arena_format(arena, "%s to %s", low, high);
}

static const char *describe_judgement(Arena *arena, const Judgement *judgement, const char *unit) {
    Estimate measured = judgement->measured;
    if (!estimate_known(measured))
        return "a figure that the rule needs could not be measured";
    const char *band = describe_band(arena, judgement, unit);
    if (judgement->verdict == INCONCLUSIVE)
        return arena_format(arena, "measured %s to %s, too near the edge of what the rule accepts: %s",
                            format_quantity(arena, measured.low, unit),
                            format_quantity(arena, measured.high, unit), band);
    return arena_format(arena, "measured %s; the rule accepts %s",
                        format_quantity(arena, measured.value, unit), band);
}

/* OpenCL cannot tell which link a card is on, so no device is taken to be within a link's scope. */
static bool in_scope(const Device *device, const char *scope) {
    return text_equal(scope, "any") || text_equal(scope, device_class_names[device->class]) ||
           (device->class == CLASS_GPU && text_equal(scope, device->family));
}

/* A verdict on a rate or a time must also hold over the interval that a disturbance leaves. */
static Judgement judge_allowing_for_disturbance(const Analysis *analysis, const ClaimSpec *spec) {
    Judgement judgement = spec->judge(analysis);
    if (judgement.verdict != UNTESTED && slow_spell_doubt(analysis))
        return judge_plainly(INCONCLUSIVE, judgement.predicted, slow_spell_doubt(analysis));
    Judgement before = judge_between(judgement.measured, NAN, judgement.accept_low, judgement.accept_high);
    judgement.measured = allow_for_disturbance(analysis->record, judgement.measured, spec->unit);
    Judgement after = judge_between(judgement.measured, NAN, judgement.accept_low, judgement.accept_high);
    if (judgement.verdict == before.verdict && after.verdict != before.verdict) {
        judgement.verdict = INCONCLUSIVE;
        judgement.reason = NULL;
    }
    return judgement;
}

static const char *reason_for(const Analysis *analysis, const ClaimSpec *spec, const Judgement *judgement) {
    if (judgement->reason)
        return judgement->reason;
    for (size_t i = 0; i < COUNT_OF(spec->needs) && spec->needs[i]; i++) {
        const Finding *needed = report_finding(analysis->report, spec->needs[i]);
        if (!estimate_known(judgement->measured) && needed && needed->state != MEASURED && needed->reason)
            return needed->reason;
    }
    return describe_judgement(analysis->arena, judgement, spec->unit);
}

static void judge_claim(const Analysis *analysis, const ClaimSpec *spec, const Report *earlier) {
    const ProbeRecord *record = analysis->record;
    Judgement judgement =
        has_result(analysis)
            ? judge_allowing_for_disturbance(analysis, spec)
            : judge_plainly(probe_failed(record) || record->status == PROBE_OK ? INCONCLUSIVE : UNTESTED, NAN,
                            why_no_result(analysis));
    const Claim *before = report_claim(earlier, spec->id);
    Claim *claim = LIST_ADD(analysis->arena, analysis->report->claims, ARENA_NEW(analysis->arena, Claim));
    *claim = (Claim){
        .id = spec->id,
        .probe = record->id,
        .statement = spec->statement,
        .documents = spec->documents,
        .scope = spec->scope,
        .rule = claim_rule(analysis->arena, spec),
        .correction = spec->correction,
        .verdict = judgement.verdict,
        .in_scope = in_scope(&analysis->report->device, spec->scope),
        .predicted = judgement.predicted,
        .accept_low = judgement.accept_low,
        .accept_high = judgement.accept_high,
        .measured = judgement.measured.value,
        .low = judgement.measured.low,
        .high = judgement.measured.high,
        .unit = spec->unit,
        .reason = reason_for(analysis, spec, &judgement),
        .reason_repeats_figures = !judgement.reason && estimate_known(judgement.measured),
        .extra = before ? before->extra : NULL,
    };
}

static void keep_unknown_results(ProbeSuite suite, Report *report, const Report *earlier) {
    FOR_EACH (Finding, finding, earlier->findings)
        if (!suite_probe(suite, finding->probe) && !report_finding(report, finding->id))
            LIST_ADD(report->arena, report->findings, finding);
    FOR_EACH (Claim, claim, earlier->claims)
        if (!suite_probe(suite, claim->probe) && !report_claim(report, claim->id))
            LIST_ADD(report->arena, report->claims, claim);
}

void analyze_report(ProbeSuite suite, Report *report) {
    const Report earlier = *report;
    report->findings = (Report){0}.findings;
    report->claims = (Report){0}.claims;
    report->notices = report->advice = (Remarks){0};
    mark_disturbance(report);
    FOR_EACH (const Probe, probe, suite) {
        Analysis analysis = {report, report_probe(report, probe->id), report->arena};
        if (analysis.record)
            infer_findings(&analysis, probe, &earlier);
    }
    FOR_EACH (const Probe, probe, suite) {
        Analysis analysis = {report, report_probe(report, probe->id), report->arena};
        if (!analysis.record)
            continue;
        if (analysis.record->status == PROBE_OK && probe->predict)
            probe->predict(&analysis);
        for (const ClaimSpec *spec = probe->claims; spec && spec->id; spec++)
            judge_claim(&analysis, spec, &earlier);
    }
    keep_unknown_results(suite, report, &earlier);
}
