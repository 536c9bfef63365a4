/* What must hold of every probe. */
#include "host/base/embedded.h"
#include "host/base/text.h"
#include "host/report/json.h"
#include "host/report/text_file.h"
#include "tests/support/world.h"

#include <stdlib.h>

enum { DOCUMENTED_CLAIMS = 80 };

static bool declares(const Probe *probe, const char *id) {
    const FindingSpec *finding = probe->findings;
    while (finding->id && !text_equal(finding->id, id))
        finding++;
    return finding->id != NULL;
}

START_TEST(its_claims_name_only_findings_that_it_declares) {
    const Probe *probe = all_probes.items[_i];
    for (const ClaimSpec *claim = probe->claims; claim && claim->id; claim++) {
        ck_assert_msg(!claim->premise.finding || declares(probe, claim->premise.finding), "%s", claim->id);
        for (const Criterion *each = claim->criteria; each < claim->criteria + MAX_CRITERIA; each++) {
            ck_assert_msg(!each->operand.finding || declares(probe, each->operand.finding), "%s", claim->id);
            ck_assert_msg(!each->divisor.finding || declares(probe, each->divisor.finding), "%s", claim->id);
        }
    }
}

START_TEST(it_describes_itself) {
    const Probe *probe = all_probes.items[_i];
    Arena *arena = arena_new();
    ck_assert(probe->title && probe->question && probe->method && probe->findings->id);
    ck_assert_ptr_nonnull(embedded_file(arena_format(arena, "kernels/%s.cl", probe->id)));
    for (const FindingSpec *finding = probe->findings; finding->id; finding++)
        ck_assert(finding->title && finding->unit &&
                  text_starts_with(finding->id, arena_format(arena, "%s.", probe->id)));
    for (const ClaimSpec *claim = probe->claims; claim && claim->id; claim++)
        ck_assert_msg(claim->statement && claim->scope && claim->unit && claim->criteria[0].quantity,
                      "%s is incomplete", claim->id);
    arena_free(arena);
}

START_TEST(its_sweeps_are_legal_at_every_effort) {
    Arena *arena = arena_new();
    for (const Parameter *parameter = all_probes.items[_i]->parameters; parameter && parameter->name;
         parameter++)
        for (Effort effort = EFFORT_TINY; effort <= EFFORT_THOROUGH; effort++) {
            Numbers sweep;
            Error error = {""};
            bool legal = settings_sweep(arena, &(Run){.effort = effort}, all_probes.items[_i],
                                        parameter->name, &sweep, &error);
            ck_assert_msg(legal, "%s: %s", parameter->name, error.message);
            ck_assert_double_le(parameter->max, UINT32_MAX);
        }
    arena_free(arena);
}

/* That check runs over all of a probe's claims, so no new claim can go without it. */
START_TEST(its_claims_are_shown_to_go_either_way) {
    Arena *arena = arena_new();
    Error error;
    char *tests = read_text_file(
        arena, arena_format(arena, SOURCE_ROOT "/tests/unit/probes/test_%s.c", all_probes.items[_i]->id),
        1 << 20, &error);
    ck_assert_msg(!all_probes.items[_i]->claims || text_mentions(tests, "assert_claims_can_go_either_way("),
                  "%s", all_probes.items[_i]->id);
    arena_free(arena);
}

START_TEST(without_samples_every_claim_is_there_and_nothing_is_stated) {
    Report *report = report_new();
    report->device = large_gpu();
    FOR_EACH (const Probe, probe, all_probes) {
        ProbeRecord *record =
            LIST_ADD(report->arena, report->probes, probe_record_new(report->arena, probe->id));
        record->status = PROBE_OK;
    }
    analyze_report(all_probes, report);
    ck_assert_uint_eq(report->claims.count, DOCUMENTED_CLAIMS);
    FOR_EACH (Claim, claim, report->claims) {
        ck_assert_ptr_eq(report_claim(report, claim->id), claim);
        ck_assert_msg(claim->verdict == INCONCLUSIVE || claim->verdict == UNTESTED, "%s", claim->id);
    }
    FOR_EACH (Finding, finding, report->findings)
        ck_assert_msg(finding->state == UNDETERMINED, "%s", finding->id);
    FOR_EACH (const Probe, probe, all_probes)
        for (const FindingSpec *spec = probe->findings; spec->id; spec++)
            ck_assert_msg(spec->optional || report_finding(report, spec->id), "%s is only listed", spec->id);
    ck_assert_uint_eq(report->advice.count, 0);
    report_free(report);
}

/* The latency probe adds some of its cases only once it has seen a cache. */
static double any_answer(const Query *query) {
    bool missing = in_series(query, "lines") && query->point->x > 256;
    return query->series->metric == METRIC_RATE ? 1e9 : missing ? 4000 : 1000;
}

/* Otherwise the analysis would find the cases of only new reports, or of only old ones. */
START_TEST(its_cases_have_the_ids_that_a_released_report_is_given) {
    const char *probe = all_probes.items[_i]->id;
    Error error;
    Report *released = report_load(SOURCE_ROOT "/tests/replay/reports/simulated-gpu.json", &error);
    ck_assert_msg(released, "%s", error.message);
    const ProbeRecord *today = report_probe(world_report((World){probe, any_answer}), probe);
    const ProbeRecord *then = report_probe(released, probe);
    for (size_t i = 0; then && i < then->series.count; i++) {
        const Series *series = then->series.items[i];
        FOR_EACH (Point, point, series->points)
            ck_assert_msg(!point->label || series->role == ROLE_SEARCH ||
                              series_case(probe_series(today, series->id), point->id),
                          "%s has no case %s in %s", probe, point->id, series->id);
    }
    report_free(released);
}

START_TEST(its_cases_are_labelled_in_words) {
    const char *probe = all_probes.items[_i]->id;
    FOR_EACH (Series, series, report_probe(world_report((World){probe, any_answer}), probe)->series)
        FOR_EACH (Point, point, series->points)
            ck_assert_msg(!point->id || (point->label && !text_mentions(point->label, "_")), "%s", point->id);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, its_cases_are_labelled_in_words, 0, (int)all_probes.count);
    tcase_add_loop_test(tests, its_cases_have_the_ids_that_a_released_report_is_given, 0,
                        (int)all_probes.count);
    tcase_add_loop_test(tests, it_describes_itself, 0, (int)all_probes.count);
    tcase_add_loop_test(tests, its_claims_name_only_findings_that_it_declares, 0, (int)all_probes.count);
    tcase_add_loop_test(tests, its_sweeps_are_legal_at_every_effort, 0, (int)all_probes.count);
    tcase_add_loop_test(tests, its_claims_are_shown_to_go_either_way, 0, (int)all_probes.count);
    tcase_add_test(tests, without_samples_every_claim_is_there_and_nothing_is_stated);
}
