/* The device profile, and the order in which dependent probes are analysed. */
#include "host/probe/probe.h"
#include "tests/support/world.h"

static PropertyValue seen;

static void read_width(const Analysis *analysis) {
    seen = device_property(analysis, WARP_WIDTH);
}

static void find_16(const Analysis *analysis) {
    set_finding(analysis, analysis->probe->findings->id, estimate_exact(16), NULL);
}

static void find_64(const Analysis *analysis) {
    set_finding(analysis, analysis->probe->findings->id, estimate_exact(64), NULL);
}

static void find_none(const Analysis *analysis) {
    set_absent(analysis, analysis->probe->findings->id, "there are no warps");
}

#define PROVIDER(name, function)                                                                             \
    {                                                                                                        \
        name,                                                                                                \
            .findings = (const FindingSpec[]){{name ".width", "Width", AS_COUNT("lanes"), .discrete = true,  \
                                               .provides = WARP_WIDTH},                                      \
                                              {0}},                                                          \
            .infer = (function)                                                                              \
    }

static const Probe narrow = PROVIDER("narrow", find_16), wide = PROVIDER("wide", find_64),
                   none = PROVIDER("none", find_none);
static const Probe reader = {"reader", .findings = (const FindingSpec[]){{0}}, .needs = {WARP_WIDTH},
                             .infer = read_width};

static const struct {
    const Probe *suite[3];
    double reported, value;
    int source;
    bool absent;
} examples[] = {
    {{&wide, &reader}, 8, 64, FROM_MEASUREMENT},
    {{&reader, &wide}, 8, 64, FROM_MEASUREMENT},
    {{&narrow, &reader, &wide}, 8, 16, FROM_MEASUREMENT},
    {{&none, &reader, &wide}, 8, 64, FROM_MEASUREMENT},
    {{&reader, &none}, 8, 8, FROM_DRIVER, true},
    {{&reader}, 8, 8, FROM_DRIVER},
    {{&reader}, 0, 32, FROM_ASSUMPTION},
};

START_TEST(a_probe_gets_the_first_measurement_wherever_it_stands_and_else_the_fallback) {
    const Probe *probes[COUNT_OF(examples->suite) + 1] = {0};
    ProbeSuite suite = {probes};
    Report *report = report_new();
    if (examples[_i].reported > 0)
        fact_set(report->arena, &report->device.reported, "warp_width", examples[_i].reported);
    for (; suite.count < COUNT_OF(examples->suite) && examples[_i].suite[suite.count]; suite.count++) {
        probes[suite.count] = examples[_i].suite[suite.count];
        LIST_ADD(report->arena, report->probes, probe_record_new(report->arena, probes[suite.count]->id))
            ->status = PROBE_OK;
    }
    analyze_report(suite, report);
    ck_assert_double_eq(seen.value, examples[_i].value);
    ck_assert_int_eq(seen.source, examples[_i].source);
    ck_assert_int_eq(seen.absent, examples[_i].absent);
    report_free(report);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_probe_gets_the_first_measurement_wherever_it_stands_and_else_the_fallback, 0,
                        COUNT_OF(examples));
}
