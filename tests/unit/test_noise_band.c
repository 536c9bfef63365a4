#include "host/base/arena.h"
#include "host/stats/noise_band.h"
#include "tests/support/unit.h"

#include <math.h>

static const struct {
    double tail;
    int degrees;
    double quantile;
} tabulated[] = {{0.025, 1, 12.706}, {0.025, 2, 4.303},  {0.005, 3, 5.841},
                 {0.0005, 4, 8.610}, {0.0005, 9, 4.781}, {0.025, 120, 1.980}};

START_TEST(student_quantiles_match_the_tables) {
    ck_assert_double_eq_tol(student_quantile(tabulated[_i].tail, tabulated[_i].degrees),
                            tabulated[_i].quantile, 1e-3);
}
END_TEST

START_TEST(a_lone_figure_gets_the_textbook_prediction_interval) {
    Noise noise = {.runs = 5, .between_runs = 0.01};
    noise_bands(&noise, 1, 1);
    ck_assert_double_eq_tol(noise.band, student_quantile(0.02, 4) * 0.1 * sqrt(1 + 1.0 / 5), 1e-9);
}
END_TEST

START_TEST(three_lucky_runs_are_not_believed_among_noisy_figures) {
    Noise noises[30];
    for (size_t i = 0; i < COUNT_OF(noises); i++)
        noises[i] = (Noise){.runs = 3, .between_runs = i == 0 ? 0 : 0.01};
    noise_bands(noises, COUNT_OF(noises), COUNT_OF(noises));
    ck_assert(noises[0].band > 0.3 && noises[0].band < noises[1].band);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, student_quantiles_match_the_tables, 0, COUNT_OF(tabulated));
    tcase_add_test(tests, a_lone_figure_gets_the_textbook_prediction_interval);
    tcase_add_test(tests, three_lucky_runs_are_not_believed_among_noisy_figures);
}
