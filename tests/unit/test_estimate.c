#include "host/base/random.h"
#include "host/stats/estimate.h"
#include "tests/support/unit.h"

#include <math.h>

static const size_t counts[] = {2, 3, 5, 6, 9, 15, 35, 121};

START_TEST(intervals_hold_the_median_as_often_as_they_say) {
    Random random = {1};
    int held = 0, measurements = 4000;
    for (int measurement = 0; measurement < measurements; measurement++) {
        double samples[121];
        for (size_t i = 0; i < counts[_i]; i++)
            samples[i] = exp(0.1 * sqrt(-2 * log(1 - random_fraction(&random))) *
                             cos(2 * M_PI * random_fraction(&random)));
        Estimate estimate = estimate_median(samples, counts[_i]);
        held += estimate.low <= 1 && 1 <= estimate.high;
    }
    ck_assert_int_ge(held, measurements * 935 / 1000);
    ck_assert_int_le(held, measurements * 985 / 1000);
}

START_TEST(outliers_do_not_move_an_interval) {
    Estimate estimate = estimate_median((double[]){10, 11, 900, 10, 9, 10, 0.1, 11, 9}, 9);
    ck_assert(estimate.value == 10 && estimate.low == 9 && estimate.high == 11);
}

START_TEST(pairing_cancels_drift) {
    Point baseline = {.work = 2, .samples_ns = {(double[]){10, 20, 30, 40, 50, 60}, 6}};
    Point point = {.work = 1, .samples_ns = {(double[]){15, 30, 45, 60, 75, 90, 1000}, 7}};
    Estimate ratio = cost_ratio(&point, &baseline);
    ck_assert(ratio.low == 3 && ratio.high == 3);
}

START_TEST(overhead_is_taken_off_unless_it_swamps_the_work) {
    Point point = {.work = 10, .overhead_ns = 60, .samples_ns = {(double[]){100, 100}, 2}};
    ck_assert_double_eq(point_cost(&point).high, 4);
    point.overhead_ns = 99;
    ck_assert_double_gt(estimate_spread(point_cost(&point)), 1);
}

START_TEST(what_is_unknown_stays_unknown) {
    Point timeless = {.work = 1, .overhead_ns = NAN, .samples_ns = {(double[]){0, 0}, 2}};
    ck_assert(!estimate_known(point_cost(&timeless)));
    ck_assert(!estimate_known(cost_ratio(NULL, &timeless)));
    ck_assert(!estimate_known(estimate_larger(estimate_exact(1), estimate_unknown())));
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, intervals_hold_the_median_as_often_as_they_say, 0, COUNT_OF(counts));
    tcase_add_test(tests, outliers_do_not_move_an_interval);
    tcase_add_test(tests, pairing_cancels_drift);
    tcase_add_test(tests, overhead_is_taken_off_unless_it_swamps_the_work);
    tcase_add_test(tests, what_is_unknown_stays_unknown);
}
