#include "tests/support/lock_step.h"

#include "bench/common/branch_paths.h"

#include <math.h>

static const size_t widths[] = {4, 8, 16, 32, 64, 128};

static Report *report_of(LockStep device, World world) {
    world.probe = "divergence";
    world.answer = lock_step_cost;
    world.context = &device;
    return world_report(world);
}

START_TEST(recovers_the_width_through_noise) {
    const Report *report = report_of((LockStep){widths[_i]}, (World){.noise = 0.05, .seed = (uint32_t)_i});
    ck_assert_double_eq(measured_value(report, "divergence.warp_width"), (double)widths[_i]);
    assert_near(measured_value(report, "divergence.split_slowdown"), 2, 0.1);
}

START_TEST(the_models_fit_any_width) {
    const Report *report = report_of((LockStep){widths[_i]}, (World){0});
    static const char *const claims[] = {"diverge-both",       "diverge-one-lane",   "diverge-uniform",
                                         "diverge-not-hidden", "diverge-loops",      "diverge-example",
                                         "diverge-arm-length", "diverge-probability"};
    for (size_t i = 0; i < COUNT_OF(claims); i++)
        assert_verdict(report, claims[i], AGREES);
    assert_verdict(report, "diverge-half-warp", DIFFERS);
}

START_TEST(invents_no_width) {
    assert_state(report_of((LockStep){1}, (World){.noise = 0.03}), "divergence.warp_width", ABSENT);
    for (uint32_t seed = 0; seed < 20; seed++)
        ck_assert_int_ne(
            report_finding(report_of((LockStep){1}, (World){.noise = 0.028 * seed, .seed = seed}),
                           "divergence.warp_width")
                ->state,
            MEASURED);
}

/* A unit deals its warps out to four schedulers in turn, and takes as long as the busiest. */
static double busiest_scheduler(const Query *query) {
    enum { LANES = 32, SCHEDULERS = 4, WARPS = 512 };
    double arms[SCHEDULERS] = {0}, max = 0;
    for (size_t warp = 0; warp < WARPS; warp++) {
        bool split = false;
        for (size_t lane = warp * LANES; lane < (warp + 1) * LANES; lane++)
            split |= assigned(query->launch, lane) != assigned(query->launch, warp * LANES);
        arms[warp % SCHEDULERS] += 1 + split;
        max = fmax(max, arms[warp % SCHEDULERS]);
    }
    return max;
}

START_TEST(rare_strays_are_spread_over_the_schedulers) {
    const Report *report = world_report((World){"divergence", busiest_scheduler});
    const Series *strays = probe_series(report_probe(report, "divergence"), "stray");
    assert_near(series_point(strays, 32)->y, 2, 0.01);
    assert_near(series_point(strays, 64)->y, 1.5, 0.1);
    assert_near(series_point(strays, 128)->y, 1.25, 0.1);
}

static void allow_groups_of_16(Device *device) {
    device->max_group_size = 16;
}

START_TEST(a_width_that_is_not_bracketed_is_not_stated) {
    static const World worlds[] = {{.adjust = allow_groups_of_16},
                                   {.set = "divergence.runs=1..16*2"},
                                   {.set = "divergence.runs=64,128"},
                                   {.set = "divergence.runs=1,8,64"}};
    for (size_t i = 0; i < COUNT_OF(worlds); i++) {
        const Report *report = report_of((LockStep){32}, worlds[i]);
        assert_state(report, "divergence.warp_width", UNDETERMINED);
        assert_verdict(report, "diverge-both", INCONCLUSIVE);
    }
}

static void report_warps_of_32(Device *device) {
    static Fact width = {"warp_width", 32}, *facts[] = {&width, NULL};
    device->reported = (Facts){facts, 1};
}

START_TEST(claims_follow_the_device) {
    Report *reports[] = {
        report_of((LockStep){32}, (World){0}),
        report_of((LockStep){1}, (World){0}),
        report_of((LockStep){1, 1}, (World){0}),
        report_of((LockStep){16}, (World){.adjust = report_warps_of_32}),
    };
    ck_assert_double_eq(measured_value(reports[3], "divergence.warp_width"), 16); /* Blind. */
    assert_claims_can_go_either_way("divergence", reports, COUNT_OF(reports), NULL);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, recovers_the_width_through_noise, 0, COUNT_OF(widths));
    tcase_add_loop_test(tests, the_models_fit_any_width, 0, COUNT_OF(widths));
    tcase_add_test(tests, invents_no_width);
    tcase_add_test(tests, rare_strays_are_spread_over_the_schedulers);
    tcase_add_test(tests, a_width_that_is_not_bracketed_is_not_stated);
    tcase_add_test(tests, claims_follow_the_device);
}
