#include "tests/support/world.h"

#include "bench/common/pointer_chain.h"

/* Latencies are in cycles, of which the world's device has two in a nanosecond. */
typedef struct {
    double cache, hit, second_hit, miss;
    bool serial;
    double global_cost;
} Design;

static double answer(const Query *query) {
    const Design *design = query->context;
    if (in_series(query, "footprint"))
        return (((const PointerChain *)query->launch->context)->nodes * 64.0 <= design->cache
                    ? design->hit
                    : design->second_hit) /
               2;
    if (in_series(query, "miss"))
        return (query->launch->warm_up ? design->miss : design->second_hit) / 2;
    if (in_series(query, "shared"))
        return is_case(query, "global") ? design->global_cost : 1;
    return design->serial ? query->point->x : 1;
}

static Report *report_of(Design design, double noise, uint32_t seed) {
    return world_report((World){"constant", answer, &design, .noise = noise, .seed = seed});
}

static const Design designs[] = {
    {2048, 26, 92, 800, true, 1}, {8192, 30, 150, 500, true, 2}, {16384, 40, 200, 700, false, 1}};

START_TEST(recovers_the_cache_through_noise) {
    for (uint32_t seed = 0; seed < 5; seed++) {
        const Report *report = report_of(designs[_i], 0.05, seed);
        assert_near(measured_value(report, "constant.cache_bytes"), designs[_i].cache, 0.01);
        assert_near(measured_value(report, "constant.hit_cycles"), designs[_i].hit, 0.05);
        assert_near(measured_value(report, "constant.miss_cycles"), designs[_i].miss, 0.05);
        assert_state(report, "constant.serial_slowdown", designs[_i].serial ? MEASURED : ABSENT);
        ck_assert_uint_eq(report->advice.count, designs[_i].serial);
    }
}

START_TEST(invents_no_cache) {
    for (uint32_t seed = 0; seed < 15; seed++) {
        const Report *report = report_of((Design){1e9, 70, 70, 500, false, 1}, 0.03 * seed, seed);
        assert_state(report, "constant.cache_bytes", UNDETERMINED);
        ck_assert_int_ne(report_finding(report, "constant.serial_slowdown")->state, MEASURED);
    }
}

START_TEST(a_cache_that_survives_the_flush_is_not_a_miss) {
    const Report *report = report_of((Design){2048, 26, 92, 92, true, 1}, 0, 0);
    assert_state(report, "constant.miss_cycles", UNDETERMINED);
    assert_verdict(report, "constant-latency", INCONCLUSIVE);
}

START_TEST(a_small_flush_shows_no_miss_on_a_real_device) {
    assert_state(world_report((World){"constant", answer, &designs[0], .set = "constant.flush=1MiB"}),
                 "constant.miss_cycles", UNDETERMINED);
}

static void leave_little_memory(Device *device) {
    device->global_bytes = 256 << 20;
}

START_TEST(without_memory_for_the_flush_only_misses_are_lost) {
    const Report *report =
        world_report((World){"constant", answer, &designs[0], .adjust = leave_little_memory});
    assert_state(report, "constant.miss_cycles", UNDETERMINED);
    assert_state(report, "constant.cache_bytes", MEASURED);
}

START_TEST(claims_follow_the_device) {
    Report *reports[] = {report_of(designs[0], 0, 0), report_of(designs[1], 0, 0),
                         report_of(designs[2], 0, 0)};
    assert_verdict(reports[0], "constant-cache", DIFFERS);
    assert_verdict(reports[0], "constant-serial", AGREES);
    assert_verdict(report_of((Design){1e9, 70, 70, 500, false, 1}, 0, 0), "constant-cache", DIFFERS);
    assert_claims_can_go_either_way("constant", reports, COUNT_OF(reports), NULL);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, recovers_the_cache_through_noise, 0, COUNT_OF(designs));
    tcase_add_test(tests, invents_no_cache);
    tcase_add_test(tests, a_cache_that_survives_the_flush_is_not_a_miss);
    tcase_add_test(tests, a_small_flush_shows_no_miss_on_a_real_device);
    tcase_add_test(tests, without_memory_for_the_flush_only_misses_are_lost);
    tcase_add_test(tests, claims_follow_the_device);
}
