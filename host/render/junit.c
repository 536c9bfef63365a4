/* JUnit XML: a suite per device, with a case per probe and per claim, and a suite per fleet.
 * A failed probe or an outlier fails. A claim that differs is a result, so it passes, with its verdict. */
#include "host/render/escape.h"
#include "host/render/fleet.h"
#include "host/render/formats.h"
#include "host/render/tables.h"
#include "host/render/wording.h"

#include <math.h>

typedef enum { PASSED, FAILED, SKIPPED, TEST_RESULT_COUNT } TestResult;

typedef struct {
    const char *group, *name;
    TestResult outcome;
    const char *message;
    double seconds;
} Case;
typedef LIST_OF(const Case) Cases;

static void add_case(Arena *arena, Cases *cases, Case item) {
    LIST_ADD(arena, *cases, arena_copy(arena, &item, 1, sizeof item));
}

static void write_suite(FILE *out, Arena *arena, const char *name, Cases cases) {
    size_t counts[TEST_RESULT_COUNT] = {0};
    FOR_EACH (const Case, item, cases)
        counts[item->outcome]++;
    name = escape_xml(arena, name);
    fprintf(out, "  <testsuite name=\"%s\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\">\n",
            name, cases.count, counts[FAILED], counts[SKIPPED]);
    FOR_EACH (const Case, item, cases) {
        fprintf(out, "    <testcase classname=\"%s.%s\" name=\"%s\" time=\"%.3f\">", name, item->group,
                escape_xml(arena, item->name), item->seconds);
        const char *message = escape_xml(arena, text_or(item->message, ""));
        if (item->outcome == FAILED)
            fprintf(out, "<failure message=\"%s\">%s</failure>", message, message);
        else if (item->outcome == SKIPPED)
            fprintf(out, "<skipped message=\"%s\"/>", message);
        else if (*message)
            fprintf(out, "<system-out>%s</system-out>", message);
        fputs("</testcase>\n", out);
    }
    fputs("  </testsuite>\n", out);
}

/* A probe fails if it failed in any of the pooled runs. */
static Case probe_case(Arena *arena, const DeviceResults *results, const ProbeRecord *probe) {
    Case item = {"probes", probe->id, probe->status == PROBE_OK ? PASSED : SKIPPED,
                 probe_trouble(arena, probe), fmax(fact_get(probe->seconds, "total"), 0)};
    FOR_EACH (RunSummary, summary, results->summaries) {
        const ProbeRecord *record = report_probe(&summary->outcome, probe->id);
        if (record && probe_failed(record)) {
            item.outcome = FAILED;
            item.message = arena_format(arena, "%s (%s)", probe_trouble(arena, record), summary->path);
            break;
        }
    }
    return item;
}

static Cases device_cases(const ReportSet *set, const DeviceResults *results) {
    Arena *arena = set->arena;
    Cases cases = {0};
    FOR_EACH (ProbeRecord, probe, results->report->probes)
        if (report_set_rank(set, probe->id, probe->id) >= 0)
            add_case(arena, &cases, probe_case(arena, results, probe));
    FOR_EACH (Claim, claim, results->report->claims) {
        bool judged = claim->verdict == AGREES || claim->verdict == DIFFERS;
        if (report_set_rank(set, claim->id, claim->probe) >= 0)
            add_case(arena, &cases,
                     (Case){"claims", claim->id, judged ? PASSED : SKIPPED,
                            arena_format(arena, "%s: %s", verdict_cell(arena, claim).text,
                                         verdict_sentence(arena, claim))});
    }
    return cases;
}

static Cases fleet_cases(Arena *arena, const Fleet *fleet) {
    Cases cases = {0};
    FOR_EACH (RunSummary, summary, fleet->summaries) {
        Texts differences = {0};
        FOR_EACH (Outlier, outlier, fleet->outliers)
            if (outlier->summary == summary)
                LIST_ADD(arena, differences, arena_format(arena, "%s: %s", outlier->id, outlier->difference));
        add_case(arena, &cases,
                 (Case){"reports", trial_name(arena, fleet, summary), differences.count ? FAILED : PASSED,
                        texts_joined(arena, differences, "; ")});
    }
    return cases;
}

void write_junit(FILE *out, const ReportSet *set) {
    Arena *arena = set->arena;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"warpgauge\">\n", out);
    if (set->parts & PART_BIT(PART_CLAIMS))
        FOR_EACH (DeviceResults, results, set->devices)
            write_suite(out, arena, results->label, device_cases(set, results));
    Fleets fleets = set->parts & PART_BIT(PART_FLEET) ? report_set_fleets(set) : (Fleets){0};
    FOR_EACH (Fleet, fleet, fleets)
        if (fleet->summaries.count >= SMALLEST_FLEET)
            write_suite(out, arena, arena_format(arena, "Fleet of %s", fleet->label),
                        fleet_cases(arena, fleet));
    fputs("</testsuites>\n", out);
}
