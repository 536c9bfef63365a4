#include "tests/support/world.h"

#include "host/base/text.h"

#include <math.h>

enum { LOWER_PASSES = 2, UPPER_PASSES, KIND, LANES = 32, SCHEDULERS = 4 * 132 };

static const double CYCLE_NS = 0.5;

typedef struct {
    double latency, interval; /* Cycles: of a dependent operation, and between one warp's operations. */
    double host_ns;
    bool one_pipe, out_of_order, never_switches, halves_always_overlap;
} Pipeline;

static double side_by_side(const Pipeline *pipeline, const Arg *args) {
    double lower = args[LOWER_PASSES].number, upper = args[UPPER_PASSES].number * (1 + args[KIND].number);
    bool share = pipeline->one_pipe || args[KIND].number == 0;
    return share && !pipeline->halves_always_overlap ? lower + upper : fmax(lower, upper);
}

static double answer(const Query *query) {
    const Pipeline *pipeline = query->context;
    const Launch *launch = query->launch;
    if (!launch)
        return pipeline->host_ns;
    if (text_equal(launch->kernel, "side_by_side"))
        return side_by_side(pipeline, launch->args);
    double chains = *(const uint32_t *)launch->context,
           threads = (double)(launch->groups * launch->group_size);
    if (is_case(query, "one_chain") || (is_case(query, "two_in_turn") && !pipeline->out_of_order))
        chains = 1;
    double alone = fmax(pipeline->latency / chains, pipeline->interval);
    double busy = pipeline->never_switches ? alone : pipeline->interval;
    double ns = CYCLE_NS * fmax(alone / threads, busy / (LANES * SCHEDULERS));
    return query->series->metric == METRIC_RATE ? 1e9 / ns : ns;
}

static double whole_warps(const Query *query) {
    return (double)query->launch->groups * ceil((double)query->launch->group_size / LANES);
}

static Report *report_of(Pipeline pipeline, double noise, uint32_t seed) {
    const World worlds[] = {{"issue", answer, &pipeline, .noise = noise, .seed = seed},
                            {"scaling", whole_warps}};
    return worlds_report(worlds, COUNT_OF(worlds));
}

static const Pipeline designs[] = {{4, 1, 1}, {4, 2, 1}, {16, 2, 1}, {6, 1, 1}};

START_TEST(recovers_the_pipeline_through_noise) {
    for (uint32_t seed = 0; seed < 3; seed++) {
        const Report *report = report_of(designs[_i], 0.05, seed);
        assert_near(measured_value(report, "issue.dependent_cycles"), designs[_i].latency, 0.06);
        assert_near(measured_value(report, "issue.independent_cycles"), designs[_i].interval, 0.06);
        assert_near(report_claim(report, "warp-over-simd")->measured, LANES / designs[_i].interval, 0.06);
        assert_verdict(report, "switch-only-on-memory", DIFFERS);
        assert_verdict(report, "register-latency", INCONCLUSIVE);
        assert_verdict(report, "dual-issue", AGREES);
    }
}

START_TEST(without_bubbles_nothing_is_said_about_filling_them) {
    const Report *report = report_of((Pipeline){4, 4, 1}, 0.02, 1);
    assert_verdict(report, "ilp", DIFFERS);
    assert_verdict(report, "in-order", UNTESTED);
    assert_verdict(report, "switch-only-on-memory", UNTESTED);
}

START_TEST(idle_arithmetic_units_do_not_pass_for_dual_issue) {
    assert_verdict(report_of((Pipeline){4, 1, 1, .halves_always_overlap = true}, 0, 0), "dual-issue",
                   INCONCLUSIVE);
}

static void forget_the_clock(Device *device) {
    device->clock_hz = NAN;
}

START_TEST(without_a_clock_there_are_no_cycles) {
    const Report *report = world_report((World){"issue", answer, &designs[0], .adjust = forget_the_clock});
    assert_state(report, "issue.dependent_cycles", UNDETERMINED);
    assert_verdict(report, "warp-over-simd", INCONCLUSIVE);
    assert_verdict(report, "ilp", AGREES);
}

START_TEST(claims_follow_the_device) {
    Report *reports[] = {report_of(designs[0], 0, 0), report_of((Pipeline){1, 1, 1}, 0, 0),
                         report_of((Pipeline){32, 8, 1, true, true, true}, 0, 0)};
    assert_verdict(reports[0], "in-order", AGREES);
    assert_verdict(reports[0], "latency-for-throughput", AGREES);
    assert_verdict(reports[2], "switch-only-on-memory", AGREES);
    assert_claims_can_go_either_way("issue", reports, COUNT_OF(reports), "register-latency");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, recovers_the_pipeline_through_noise, 0, COUNT_OF(designs));
    tcase_add_test(tests, without_bubbles_nothing_is_said_about_filling_them);
    tcase_add_test(tests, idle_arithmetic_units_do_not_pass_for_dual_issue);
    tcase_add_test(tests, without_a_clock_there_are_no_cycles);
    tcase_add_test(tests, claims_follow_the_device);
}
