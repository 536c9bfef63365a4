/* The passes over a report: each probe's findings and their review, in the order of the probes' dependencies,
 * and then each probe's predictions and verdicts. */
#include "host/analysis/analyze.h"

#include "host/analysis/confidence.h"
#include "host/analysis/verdicts.h"
#include "host/kernel/findings.h"
#include "host/probe/profile.h"
#include "host/report/layout.h"

typedef struct {
    Analysis analysis;
    bool begun;
} ProbeAnalysis;
typedef LIST_OF(ProbeAnalysis) ProbeAnalyses;

static void derive_afresh(ProbeRecord *record) {
    FOR_EACH (Series, series, record->series) {
        series->marks.items = NULL;
        series->marks.count = 0;
        FOR_EACH (Point, point, series->points)
            point->predicted = NAN;
    }
    derive_points(record);
}

static void declare_finding(Analysis *analysis, DeviceProfile *profile, const FindingSpec *spec) {
    Arena *arena = analysis->arena;
    Finding *finding = layout_new(arena, &finding_layout);
    finding->id = spec->id;
    finding->probe = analysis->record->id;
    finding->title = spec->title;
    finding->unit = spec->unit;
    finding->state = UNDETERMINED;
    finding->better = good_direction(spec);
    finding->discrete = spec->discrete;
    finding->reported = fact_get(analysis->report->device.reported, spec->reported);
    finding->documented = spec->documented > 0 ? spec->documented : NAN;
    const DraftFinding *draft = LIST_ADD_COPY(arena, analysis->drafts, (DraftFinding){spec, finding});
    LIST_ADD(arena, profile->sources[spec->provides], draft);
}

/* One for each probe that both the suite and the report have, in the suite's order. */
static ProbeAnalyses prepare(ProbeSuite suite, Report *report, DeviceProfile *profile) {
    ProbeAnalyses all = {0};
    FOR_EACH (const Probe, probe, suite) {
        ProbeRecord *record = record_of(report, probe->id);
        if (!record)
            continue;
        record->title = probe->title;
        record->question = probe->question;
        derive_afresh(record);
        ProbeAnalysis *each = LIST_ADD(report->arena, all, ARENA_NEW(report->arena, ProbeAnalysis));
        each->analysis = (Analysis){report, record, report->arena, probe, .profile = profile};
        for (const FindingSpec *spec = probe->findings; spec->id; spec++)
            declare_finding(&each->analysis, profile, spec);
        if (probe->internal)
            declare_finding(&each->analysis, profile, probe->internal);
    }
    return all;
}

/* Of two probes that both provide and need a property, only the later one in the suite waits for the other.
 */
static bool waits_for(const Probe *probe, const Probe *other, bool other_is_earlier) {
    for (Property property = NO_PROPERTY; property < PROPERTY_COUNT; property++)
        if (probe_needs(probe, property) && probe_provides(other, property) &&
            (other_is_earlier || !probe_provides(probe, property)))
            return true;
    return false;
}

static void infer_findings(ProbeAnalyses all, size_t index) {
    const Analysis *analysis = &all.items[index]->analysis;
    const Probe *probe = analysis->probe;
    if (all.items[index]->begun)
        return;
    all.items[index]->begun = true;
    for (size_t other = 0; other < all.count; other++)
        if (waits_for(probe, all.items[other]->analysis.probe, other < index))
            infer_findings(all, other);
    if (reason_for_no_result(analysis))
        return;
    probe->infer(analysis);
    review_findings(analysis);
    if (probe->derive)
        probe->derive(analysis);
    review_findings(analysis);
}

/* A finding that the probe left alone gets a reason, or is left out if it is optional. */
static void publish_findings(const Analysis *analysis, const Report *earlier) {
    const char *no_result = reason_for_no_result(analysis);
    FOR_EACH (DraftFinding, draft, analysis->drafts) {
        Finding *finding = draft->finding;
        const Finding *before = report_finding(earlier, finding->id);
        bool untouched = finding->state == UNDETERMINED && !finding->reason;
        finding->extra = before ? before->extra : NULL;
        if (untouched)
            finding->reason = no_result ? no_result : "the measurements do not show it";
        if (draft->spec != analysis->probe->internal && !(untouched && draft->spec->optional))
            LIST_ADD(analysis->arena, analysis->report->findings, finding);
    }
}

static void publish_claims(const Analysis *analysis, const Report *earlier) {
    if (analysis->record->status == PROBE_OK && analysis->probe->predict)
        analysis->probe->predict(analysis);
    for (const ClaimSpec *spec = analysis->probe->claims; spec && spec->id; spec++) {
        const Claim *before = report_claim(earlier, spec->id);
        Claim *claim = judge_claim(analysis, spec);
        claim->extra = before ? before->extra : NULL;
        LIST_ADD(analysis->arena, analysis->report->claims, claim);
    }
}

static void keep_unknown_results(ProbeSuite suite, Report *report, const Report *earlier) {
    FOR_EACH (Finding, finding, earlier->findings)
        if (!suite_probe(suite, finding->probe) && !report_finding(report, finding->id))
            LIST_ADD(report->arena, report->findings, finding);
    FOR_EACH (Claim, claim, earlier->claims)
        if (!suite_probe(suite, claim->probe) && !report_claim(report, claim->id))
            LIST_ADD(report->arena, report->claims, claim);
}

static ProbeSuite with_job(ProbeSuite suite, const Report *report) {
    ProbeSuite all = {0};
    FOR_EACH (const Probe, probe, suite)
        LIST_ADD(report->arena, all, probe);
    if (report->job.name)
        LIST_ADD(report->arena, all, job_probe(report->arena, &report->job));
    return all;
}

DeviceProfile analyze_report(ProbeSuite suite, Report *report) {
    suite = with_job(suite, report);
    const Report earlier = *report;
    report->findings = (Report){0}.findings;
    report->claims = (Report){0}.claims;
    report->notices = report->advice = (Remarks){0};
    DeviceProfile profile = {0};
    ProbeAnalyses all = prepare(suite, report, &profile);
    review_run(report);
    for (size_t i = 0; i < all.count; i++)
        infer_findings(all, i);
    record_measurements(&profile, &report->device);
    FOR_EACH (ProbeAnalysis, each, all) {
        if (!report_probe(report, each->analysis.probe->id))
            continue;
        publish_findings(&each->analysis, &earlier);
        publish_claims(&each->analysis, &earlier);
    }
    keep_unknown_results(suite, report, &earlier);
    return profile;
}
