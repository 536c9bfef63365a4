#include "tests/support/planted_link.h"

static const PlantedLink links[] = {{3e9, 12e3, .launch_ns = 5e3}, {55e9, 6e3, .launch_ns = 3e3}};

static Report *report_of(PlantedLink link) {
    return link_report("overlap", link, 0, 0);
}

START_TEST(recovers_full_overlap_through_noise) {
    for (uint32_t seed = 0; seed < 5; seed++) {
        const Report *report = link_report("overlap", links[_i], 0.05, seed);
        assert_near(measured_value(report, "overlap.efficiency"), 1, 0.08);
        assert_near(measured_value(report, "overlap.speedup"), 2.7, 0.12);
        ck_assert_double_ge(measured_value(report, "overlap.chunks"), 16);
        assert_verdict(report, "overlap-streams", AGREES);
        assert_verdict(report, "overlap-direct", AGREES);
        ck_assert_uint_eq(report->advice.count, 1);
    }
}

START_TEST(the_kernel_is_made_as_long_as_the_upload) {
    const Series *stages = probe_series(report_probe(report_of(links[_i]), "overlap"), "stages");
    assert_near(series_case(stages, "kernel")->y, series_case(stages, "upload")->y, 0.15);
}

START_TEST(costly_commands_call_for_fewer_chunks) {
    ck_assert_double_le(
        measured_value(report_of((PlantedLink){55e9, 6e3, .launch_ns = 150e3}), "overlap.chunks"), 4);
}

START_TEST(one_copy_engine_halves_the_gain_but_still_overlaps) {
    const Report *report = report_of((PlantedLink){12e9, 8e3, .half_duplex = true});
    ck_assert_double_lt(measured_value(report, "overlap.speedup"), 1.55);
    assert_verdict(report, "overlap-streams", AGREES);
}

START_TEST(invents_no_overlap) {
    PlantedLink serial = {12e9, 8e3, .serial = true};
    for (uint32_t seed = 0; seed < 20; seed++) {
        const Report *report = link_report("overlap", serial, 0.015 * seed, seed);
        ck_assert_int_ne(report_finding(report, "overlap.efficiency")->state, MEASURED);
        ck_assert_uint_eq(report->advice.count, 0);
    }
    assert_state(link_report("overlap", serial, 0.02, 1), "overlap.efficiency", ABSENT);
}

static double small_chunks_are_cached(const Query *query) {
    return link_answer(query) * (query->sequence->commands->bytes <= 8 << 20 ? 0.5 : 1);
}

START_TEST(a_gain_from_caches_is_not_overlap) {
    PlantedLink serial = {12e9, 8e3, .serial = true};
    assert_state(world_report((World){"overlap", small_chunks_are_cached, &serial}), "overlap.efficiency",
                 ABSENT);
}

START_TEST(shared_memory_is_reported_once) {
    PlantedLink shared = {12e9, 8e3, .shared = true};
    const World worlds[] = {{"transfer", link_answer, &shared}, {"overlap", link_answer, &shared}};
    for (size_t first = 0; first < COUNT_OF(worlds); first++) {
        const Report *report = worlds_report(worlds + first, COUNT_OF(worlds) - first);
        assert_verdict(report, "overlap-streams", UNTESTED);
        assert_verdict(report, "overlap-direct", UNTESTED);
        ck_assert_uint_eq(report->notices.count, 1);
        ck_assert_uint_eq(report->advice.count, 0);
    }
}

START_TEST(one_chunk_is_no_pipeline) {
    const Report *report =
        world_report((World){"overlap", link_answer, &links[0], .set = "overlap.chunks=1"});
    assert_state(report, "overlap.efficiency", UNDETERMINED);
}

static double host_memory_is_slow_to_read(const Query *query) {
    return link_answer(query) * (is_case(query, "from_host_memory") ? 2 : 1);
}

START_TEST(claims_follow_the_device) {
    Report *reports[] = {report_of(links[1]), report_of((PlantedLink){12e9, 8e3, .serial = true}),
                         report_of((PlantedLink){12e9, 8e3, .migrates = true}),
                         world_report((World){"overlap", host_memory_is_slow_to_read, &links[1]})};
    assert_verdict(reports[1], "overlap-streams", DIFFERS);
    assert_verdict(reports[2], "overlap-streams", AGREES);
    assert_verdict(reports[2], "overlap-direct", UNTESTED);
    assert_verdict(reports[3], "overlap-direct", DIFFERS);
    assert_claims_can_go_either_way("overlap", reports, COUNT_OF(reports), NULL);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, recovers_full_overlap_through_noise, 0, COUNT_OF(links));
    tcase_add_loop_test(tests, the_kernel_is_made_as_long_as_the_upload, 0, COUNT_OF(links));
    tcase_add_test(tests, costly_commands_call_for_fewer_chunks);
    tcase_add_test(tests, one_copy_engine_halves_the_gain_but_still_overlaps);
    tcase_add_test(tests, invents_no_overlap);
    tcase_add_test(tests, a_gain_from_caches_is_not_overlap);
    tcase_add_test(tests, shared_memory_is_reported_once);
    tcase_add_test(tests, one_chunk_is_no_pipeline);
    tcase_add_test(tests, claims_follow_the_device);
}
