/* The expectation reader, and each expectation against the report that FUZZ_REPORT names. */
#include "bench/registry.h"
#include "host/analysis/acceptance.h"
#include "host/report/json.h"
#include "tests/fuzz/target.h"

bool fuzz_text(Arena *arena, const char *text, Error *error) {
    static Report *report;
    if (!report) {
        const char *path = getenv("FUZZ_REPORT");
        report = path ? report_load(path, error) : NULL;
        assert(report);
    }
    Expectations expectations = {0};
    if (!expectations_parse(arena, FILE_NAME, text, &expectations, error))
        return false;
    FOR_EACH (Expectation, expectation, expectations) {
        Acceptance result = {0};
        Error mistake = {""};
        bool understood = expectation_check(arena, all_probes, report, expectation, &result, &mistake);
        assert(understood ? result.found != NULL : *mistake.message);
    }
    return true;
}
