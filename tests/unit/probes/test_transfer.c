#include "tests/support/planted_link.h"

#include "host/base/text.h"

static const PlantedLink links[] = {{6.5e9, 12e3}, {12.5e9, 8e3}, {55e9, 6e3}};

static Report *report_of(PlantedLink link) {
    return link_report("transfer", link, 0, 0);
}

START_TEST(recovers_rate_and_latency_through_noise) {
    for (uint32_t seed = 0; seed < 3; seed++) {
        const Report *report = link_report("transfer", links[_i], 0.05, seed);
        assert_near(measured_value(report, "transfer.to_device"), links[_i].rate, 0.06);
        assert_near(measured_value(report, "transfer.to_host"), links[_i].rate, 0.06);
        assert_near(measured_value(report, "transfer.mapped_to_host"), links[_i].rate, 0.06);
        assert_near(measured_value(report, "transfer.latency"), links[_i].latency_ns, 0.06);
        assert_near(measured_value(report, "transfer.pinned_speedup"), 2, 0.08);
        assert_near(measured_value(report, "transfer.duplex"), 2, 0.08);
        assert_near(measured_value(report, "transfer.two_uploads"), 1, 0.08);
        ck_assert_uint_eq(report->advice.count, 1);
        ck_assert_uint_eq(report->notices.count, 0);
    }
}

START_TEST(the_model_runs_through_every_size) {
    const Series *series = probe_series(report_probe(report_of(links[1]), "transfer"), "download_pageable");
    ck_assert_uint_eq(series->points.count, 14);
    FOR_EACH (Point, point, series->points)
        assert_near(point->y, point->predicted, 0.001);
}

START_TEST(shared_memory_is_not_taken_for_a_link) {
    const Report *report = report_of((PlantedLink){7e9, 10e3, .peer_rate = 100e9, .shared = true});
    assert_state(report, "transfer.mapped_to_host", ABSENT);
    assert_state(report, "transfer.mapped_to_device", ABSENT);
    assert_near(measured_value(report, "transfer.to_device"), 7e9, 0.01);
    ck_assert(text_mentions(report_finding(report, "transfer.to_device")->reason, "memory is unified"));
    ck_assert_ptr_null(report_finding(report, "transfer.pinned_speedup"));
    FOR_EACH (Claim, claim, report->claims)
        ck_assert_int_eq(claim->verdict, UNTESTED);
    ck_assert_uint_eq(report->notices.count, 1);
    ck_assert_uint_eq(report->advice.count, 0);
}

START_TEST(only_a_direct_copy_counts_as_a_peer_link) {
    const double not_direct[] = {0, 55e9, PLANTED_DEVICE_RATE};
    for (size_t i = 0; i < COUNT_OF(not_direct); i++) {
        const Report *report = report_of((PlantedLink){55e9, 6e3, .peer_rate = not_direct[i]});
        assert_verdict(report, "link-peer", UNTESTED);
        ck_assert_ptr_null(report_finding(report, "transfer.to_peer"));
    }
    assert_near(measured_value(report_of((PlantedLink){55e9, 6e3, 370e9}), "transfer.to_peer"), 370e9, 0.05);
}

START_TEST(a_slow_link_gets_short_copies) {
    const Report *report = report_of((PlantedLink){0.2e9, 20e3});
    assert_near(measured_value(report, "transfer.to_device"), 0.2e9, 0.01);
    FOR_EACH (Series, series, report_probe(report, "transfer")->series)
        FOR_EACH (Point, point, series->points)
            ck_assert(point->reason || point->samples_ns.values[0] <= 100e6);
}

START_TEST(small_copies_alone_give_no_rate) {
    const Report *report =
        world_report((World){"transfer", link_answer, &links[2], .set = "transfer.sizes=4..4096*4"});
    assert_state(report, "transfer.to_device", UNDETERMINED);
    assert_state(report, "transfer.mapped_to_host", UNDETERMINED);
    assert_verdict(report, "link-rate", INCONCLUSIVE);
}

START_TEST(claims_follow_the_link) {
    Report *reports[] = {report_of((PlantedLink){6.5e9, 12e3, 73e9}),
                         report_of((PlantedLink){12.5e9, 8e3, 25e9, .half_duplex = true})};
    FOR_EACH (Claim, claim, reports[0]->claims)
        assert_verdict(reports[0], claim->id, AGREES);
    assert_near(measured_value(reports[1], "transfer.duplex"), 1, 0.02);
    assert_claims_can_go_either_way("transfer", reports, COUNT_OF(reports), NULL);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, recovers_rate_and_latency_through_noise, 0, COUNT_OF(links));
    tcase_add_test(tests, the_model_runs_through_every_size);
    tcase_add_test(tests, shared_memory_is_not_taken_for_a_link);
    tcase_add_test(tests, only_a_direct_copy_counts_as_a_peer_link);
    tcase_add_test(tests, a_slow_link_gets_short_copies);
    tcase_add_test(tests, small_copies_alone_give_no_rate);
    tcase_add_test(tests, claims_follow_the_link);
}
