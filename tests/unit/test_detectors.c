/* Seeded property tests of the curve detectors: planted shapes are recovered, and noise yields nothing. */
#include "host/base/random.h"
#include "host/stats/fetch.h"
#include "host/stats/levels.h"
#include "host/stats/period.h"
#include "host/stats/saturation.h"
#include "tests/support/unit.h"

#include <math.h>

enum { TRIALS = 200, MAX_POINTS = 600 };
static const double KIB = 1024;
static const double BANK_STRIDES[] = {1,  2,  3,  4,  5,  6,  7,  8,  12, 15,  16, 17,
                                      24, 31, 32, 33, 48, 63, 64, 65, 96, 127, 128};

/* A curve under construction, with the noise of the device that it pretends to come from. */
typedef struct {
    Random random;
    double noise, outlier_share;
    bool with_intervals;
    CurvePoint points[MAX_POINTS];
    size_t count;
} PlantedCurve;

static PlantedCurve sweep_for(int trial, double noise) {
    return (PlantedCurve){.random = {(uint64_t)trial + 1}, .noise = noise};
}

static double uniform(PlantedCurve *sweep, double low, double high) {
    return low + (high - low) * random_fraction(&sweep->random);
}

static double normal(PlantedCurve *sweep) {
    double sum = 0;
    for (int i = 0; i < 12; i++)
        sum += uniform(sweep, -0.5, 0.5);
    return sum;
}

static void measure(PlantedCurve *sweep, double x, double y) {
    y *= exp(sweep->noise * normal(sweep));
    if (uniform(sweep, 0, 1) < sweep->outlier_share)
        y *= uniform(sweep, 1.5, 4);
    double margin = sweep->with_intervals ? 1.96 * sweep->noise * y : 0;
    ck_assert_uint_lt(sweep->count, MAX_POINTS);
    sweep->points[sweep->count++] = (CurvePoint){x, y, y - margin, y + margin};
}

static Curve curve_of(PlantedCurve *sweep) {
    return (Curve){sweep->points, sweep->count};
}

static bool within(double value, double expected, double factor) {
    return value <= expected * factor && value >= expected / factor;
}

typedef struct {
    size_t count;
    double capacity[4], latency[5], sharpness;
} Caches;

static Caches random_caches(PlantedCurve *sweep) {
    Caches caches = {.count = (size_t)uniform(sweep, 1, 5), .sharpness = uniform(sweep, 6, 40)};
    double capacity = uniform(sweep, 0.5, 2) * KIB;
    caches.latency[0] = uniform(sweep, 1, 100);
    for (size_t i = 0; i < caches.count; i++) {
        caches.capacity[i] = capacity *= uniform(sweep, 8, 16);
        caches.latency[i + 1] = caches.latency[i] * uniform(sweep, 1.8, 6);
    }
    return caches;
}

static void sweep_caches(PlantedCurve *sweep, Caches caches, int per_octave, double largest) {
    for (int i = 0; KIB * exp2((double)i / per_octave) <= largest; i++) {
        double size = KIB * exp2((double)i / per_octave);
        double latency = caches.latency[0];
        for (size_t level = 0; level < caches.count; level++)
            latency *= pow(caches.latency[level + 1] / caches.latency[level],
                           1 / (1 + pow(caches.capacity[level] / size, caches.sharpness)));
        measure(sweep, size, latency);
    }
}

START_TEST(staircases_are_recovered) {
    PlantedCurve sweep = sweep_for(_i, 0.01 * (_i % 5));
    sweep.outlier_share = _i % 2 ? 0.03 : 0;
    Caches caches = random_caches(&sweep);
    sweep_caches(&sweep, caches, 4 << (_i % 3), caches.capacity[caches.count - 1] * 16);
    Levels found = detect_levels(curve_of(&sweep));
    ck_assert_msg(found.detection == DETECTED && found.count == caches.count + 1, "%zu levels for %zu: %s",
                  found.count, caches.count + 1, found.reason);
    for (size_t i = 0; i < caches.count; i++) {
        Level level = found.levels[i];
        ck_assert(within(level.capacity, caches.capacity[i], 1.3));
        ck_assert(level.rise_from <= level.capacity_low && level.capacity_low <= level.capacity);
        ck_assert(level.capacity <= level.capacity_high && level.capacity_high <= level.rise_to);
    }
    for (size_t i = 0; i <= caches.count; i++)
        ck_assert(within(found.levels[i].latency, caches.latency[i], 1.12));
    ck_assert(found.levels[caches.count].capacity == 0);
}
END_TEST

START_TEST(flat_noise_yields_nothing) {
    PlantedCurve sweep = sweep_for(_i, 0.02 * (_i % 16));
    PlantedCurve linear = sweep;
    PlantedCurve banks = sweep;
    sweep.outlier_share = banks.outlier_share = _i % 2 ? 0.05 : 0;
    sweep_caches(&sweep, (Caches){.latency = {50}}, 2 << (_i % 3), KIB * KIB * KIB);
    for (int x = 4; x <= 256; x += 4)
        measure(&linear, x, 50);
    for (size_t i = 0; i < sizeof BANK_STRIDES / sizeof BANK_STRIDES[0]; i++)
        measure(&banks, BANK_STRIDES[i], 50);
    Detection found[] = {detect_levels(curve_of(&sweep)).detection, detect_fetch(curve_of(&linear)).detection,
                         detect_period(curve_of(&banks)).detection,
                         detect_saturation(curve_of(&linear)).detection};
    bool quiet = sweep.noise <= 0.02 && sweep.outlier_share == 0;
    for (size_t i = 0; i < 4; i++)
        ck_assert_msg(quiet ? found[i] == NOT_PRESENT : found[i] != DETECTED, "detector %zu", i);
}
END_TEST

/* Past the TLB's reach, a growing share of hops pays for a miss. */
START_TEST(tlb_creep_is_not_a_level) {
    PlantedCurve sweep = sweep_for(_i, 0.01 * (_i % 4));
    double reach = uniform(&sweep, 256, 1024) * KIB;
    for (int i = 0; i <= 64; i++) {
        double size = KIB * exp2(i / 4.0);
        measure(&sweep, size, size <= 32 * KIB ? 4 : 14 + 4 * fmax(0, 1 - reach / size));
    }
    Levels found = detect_levels(curve_of(&sweep));
    ck_assert_uint_eq(found.count, 2);
    ck_assert(found.levels[0].capacity == 32 * KIB);
}
END_TEST

START_TEST(small_sharp_steps_are_found_in_noise) {
    PlantedCurve sweep = sweep_for(_i, 0.02);
    sweep_caches(&sweep, (Caches){2, {24 * KIB, 768 * KIB}, {100, 130, 170}, 100}, 8, 16384 * KIB);
    ck_assert_uint_eq(detect_levels(curve_of(&sweep)).count, 3);
}
END_TEST

START_TEST(one_point_an_octave_is_enough_for_sharp_steps) {
    PlantedCurve sweep = sweep_for(0, 0);
    sweep_caches(&sweep, (Caches){2, {6 * KIB, 96 * KIB}, {20, 150, 400}, 100}, 1, 512 * KIB);
    Levels found = detect_levels(curve_of(&sweep));
    ck_assert(found.count == 3 && found.levels[0].capacity == 4 * KIB &&
              found.levels[1].capacity == 64 * KIB);
}
END_TEST

/* The far half of a partitioned cache makes a shelf, and the step after it may be the taller. */
START_TEST(a_shelf_leaves_the_capacity_at_the_first_step) {
    PlantedCurve sweep = sweep_for(0, 0);
    sweep_caches(&sweep, (Caches){2, {200 * KIB, 420 * KIB}, {260, 460, 600 + 100 * _i}, 30}, 8, 8192 * KIB);
    ck_assert(within(detect_levels(curve_of(&sweep)).levels[0].capacity, 200 * KIB, 1.1));
}
END_TEST

START_TEST(a_sweep_that_ends_on_a_rise_has_not_reached_memory) {
    PlantedCurve sweep = sweep_for(0, 0);
    Caches caches = {2, {16 * KIB, 1024 * KIB}, {30, 200, 600}, 8};
    sweep_caches(&sweep, caches, 4, 1100 * KIB);
    Levels found = detect_levels(curve_of(&sweep));
    ck_assert_uint_eq(found.count, 2);
    ck_assert(!found.last_reached && found.levels[1].capacity == 0);
    sweep.count = 0;
    sweep_caches(&sweep, caches, 4, 8192 * KIB);
    ck_assert(detect_levels(curve_of(&sweep)).last_reached);
}
END_TEST

START_TEST(a_steady_climb_has_no_levels) {
    PlantedCurve sweep = sweep_for(_i, 0.01 * (_i % 6));
    double power = uniform(&sweep, 0.1, 1);
    for (int i = 0; i <= 64; i++)
        measure(&sweep, KIB * exp2(i / 4.0), exp2(power * i / 4));
    Levels found = detect_levels(curve_of(&sweep));
    ck_assert_int_eq(found.detection, NOT_CLEAR);
    ck_assert(!found.last_reached);
}
END_TEST

START_TEST(fetch_sizes_are_recovered) {
    PlantedCurve sweep = sweep_for(_i, 0.01 * (_i % 4));
    bool dense = _i % 5 < 2;
    double size = 16 << (int)uniform(&sweep, 0, 4);
    double fixed = uniform(&sweep, 0, 0.4) * size;
    double issue_floor = uniform(&sweep, 0, 0.5) * size;
    sweep.with_intervals = !dense;
    for (int stride = 4; stride <= 512; stride += dense ? 4 : stride)
        measure(&sweep, stride, fixed + fmax(issue_floor, fmin(stride, size)));
    Fetch found = detect_fetch(curve_of(&sweep));
    ck_assert_msg(found.stride == size, "%g for %g: %s", found.stride, size, found.reason);

    Curve cut_short = curve_of(&sweep);
    while (cut_short.points[cut_short.count - 1].x > size)
        cut_short.count--;
    ck_assert_int_ne(detect_fetch(cut_short).detection, DETECTED);
}
END_TEST

/* With much noise the answer may be withheld, but it may not be wrong. */
START_TEST(a_noisy_fetch_size_is_never_wrong) {
    PlantedCurve sweep = sweep_for(_i, 0.05 + 0.02 * (_i % 10));
    sweep.with_intervals = true;
    for (int stride = 4; stride <= 512; stride *= 2)
        measure(&sweep, stride, 10 + fmin(stride, 64));
    Fetch found = detect_fetch(curve_of(&sweep));
    ck_assert_msg(found.detection == NOT_CLEAR || found.stride == 64, "%g: %s", found.stride, found.reason);
}
END_TEST

START_TEST(a_fetch_size_need_not_be_a_power_of_two) {
    PlantedCurve sweep = sweep_for(0, 0);
    double size = 24 + 8 * _i;
    for (int stride = 4; stride <= 256; stride += 4)
        measure(&sweep, stride, 30 + 3 * fmin(stride, size));
    ck_assert_double_eq(detect_fetch(curve_of(&sweep)).stride, size);
}
END_TEST

/* Counts what hardware does: the most lanes that fall into one bank. */
static double conflict_degree(int lanes, int banks, int stride) {
    int load[128] = {0};
    int max = 0;
    for (int lane = 0; lane < lanes; lane++)
        if (++load[lane * stride % banks] > max)
            max++;
    return max;
}

static void sweep_banks(PlantedCurve *sweep, int lanes, int banks, double widest) {
    double fixed = uniform(sweep, 0, 1.5);
    for (size_t i = 0; i < sizeof BANK_STRIDES / sizeof BANK_STRIDES[0] && BANK_STRIDES[i] <= widest; i++)
        measure(sweep, BANK_STRIDES[i], fixed + conflict_degree(lanes, banks, (int)BANK_STRIDES[i]));
}

START_TEST(bank_counts_are_recovered_for_any_lane_count) {
    PlantedCurve sweep = sweep_for(_i, 0.01 * (_i % 5));
    int lanes = 16 << (_i % 3);
    int banks = 8 << (_i % 4);
    sweep_banks(&sweep, lanes, banks, 128);
    Period found = detect_period(curve_of(&sweep));
    ck_assert_msg(found.period == banks, "%g for %d banks, %d lanes: %s", found.period, banks, lanes,
                  found.reason);
    sweep.count = 0;
    sweep_banks(&sweep, lanes, banks, 2 * banks - 1);
    ck_assert_int_eq(detect_period(curve_of(&sweep)).detection, NOT_CLEAR);
}
END_TEST

START_TEST(other_peaks_are_not_banks) {
    PlantedCurve aliasing = sweep_for(_i, 0.02);
    PlantedCurve misses = aliasing;
    PlantedCurve uneven = aliasing;
    double onset = 8 << (_i % 4);
    for (size_t i = 0; i < sizeof BANK_STRIDES / sizeof BANK_STRIDES[0]; i++) {
        measure(&aliasing, BANK_STRIDES[i], fmod(BANK_STRIDES[i], onset) == 0 ? 2 + _i % 7 : 1);
        measure(&misses, BANK_STRIDES[i], fmin(BANK_STRIDES[i], onset));
    }
    sweep_banks(&uneven, 32, _i % 2 ? 48 : 17, 128);
    ck_assert_int_ne(detect_period(curve_of(&aliasing)).detection, DETECTED);
    ck_assert_int_ne(detect_period(curve_of(&misses)).detection, DETECTED);
    ck_assert_int_eq(detect_period(curve_of(&uneven)).detection, NOT_CLEAR);
}
END_TEST

START_TEST(saturation_is_found_only_once_it_is_reached) {
    PlantedCurve sweep = sweep_for(_i, 0.005 * (_i % 5));
    bool linear = _i % 2;
    double knee = uniform(&sweep, 12, 30);
    for (int x = 1; x <= (linear ? 64 : 256); x += linear ? 1 : x)
        measure(&sweep, x, 100 * fmin(x, knee));
    Saturation found = detect_saturation(curve_of(&sweep));
    ck_assert_msg(found.detection == DETECTED, "%s", found.reason);
    ck_assert(found.saturates_after < knee && found.saturates_at > 0.8 * knee);
    ck_assert(within(found.plateau, 100 * knee, 1.06) && found.peak >= found.plateau);

    Curve rising = curve_of(&sweep);
    while (rising.points[rising.count - 1].x > knee)
        rising.count--;
    found = detect_saturation(rising);
    ck_assert(found.detection == NOT_CLEAR && found.saturates_at == 0 && found.peak > 0);
}
END_TEST

START_TEST(degenerate_curves_are_not_clear) {
    CurvePoint zeros[8] = {{0, 0, 0, 0}};
    for (size_t i = 0; i < 8; i++)
        zeros[i].x = (double)i;
    Curve curves[] = {{NULL, 0}, {zeros, 1}, {zeros, 8}};
    ck_assert_int_eq(detect_levels(curves[_i]).detection, NOT_CLEAR);
    ck_assert_int_eq(detect_fetch(curves[_i]).detection, NOT_CLEAR);
    ck_assert_int_eq(detect_period(curves[_i]).detection, NOT_CLEAR);
    ck_assert_int_eq(detect_saturation(curves[_i]).detection, NOT_CLEAR);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, staircases_are_recovered, 0, TRIALS);
    tcase_add_loop_test(tests, flat_noise_yields_nothing, 0, TRIALS);
    tcase_add_loop_test(tests, tlb_creep_is_not_a_level, 0, TRIALS);
    tcase_add_loop_test(tests, small_sharp_steps_are_found_in_noise, 0, TRIALS);
    tcase_add_test(tests, one_point_an_octave_is_enough_for_sharp_steps);
    tcase_add_loop_test(tests, a_shelf_leaves_the_capacity_at_the_first_step, 0, 4);
    tcase_add_test(tests, a_sweep_that_ends_on_a_rise_has_not_reached_memory);
    tcase_add_loop_test(tests, a_steady_climb_has_no_levels, 0, TRIALS);
    tcase_add_loop_test(tests, fetch_sizes_are_recovered, 0, TRIALS);
    tcase_add_loop_test(tests, a_noisy_fetch_size_is_never_wrong, 0, TRIALS);
    tcase_add_loop_test(tests, a_fetch_size_need_not_be_a_power_of_two, 0, 12);
    tcase_add_loop_test(tests, bank_counts_are_recovered_for_any_lane_count, 0, TRIALS);
    tcase_add_loop_test(tests, other_peaks_are_not_banks, 0, TRIALS);
    tcase_add_loop_test(tests, saturation_is_found_only_once_it_is_reached, 0, TRIALS);
    tcase_add_loop_test(tests, degenerate_curves_are_not_clear, 0, 3);
}
