/* Regrouping, the documents' three cures for divergence.
 *
 * The same items are processed shuffled and sorted by type, two-way and eight-way; a partitioning pass is
 * timed to give the break-even; and warps are formed anew inside the kernel, from windows of one warp and of
 * several. */
#include "bench/common/branch_paths.h"

#include <math.h>
#include <stdlib.h>

enum {
    MANY_TYPES = 8,
    /* Sorted, each type then fills whole warps, of up to 512 lanes or, at tiny effort, 64. */
    PLAN = 4096,
    TINY_PLAN = 512,
    REFORM_PASSES =
        32, /* Arms of 512 steps: several times the cost of regrouping, yet short enough for it to show. */
    REFORM_SCAN_PASSES = 9,
    WARPS_TO_GAIN = 4, /* One warp of a window stays split, so fewer than this gain too little to judge by. */
};

/* Sorted data is as good as uniform within this factor, and shuffled data no worse. */
static const double FREE = 1.25;

static const Parameter parameters[] = {
    {"windows", "Lanes among which items are regrouped; 1 is always measured", .values = "4..256*2",
     .tiny = "16,32,64,256", .min = 1, .max = 256, .powers_of_two = true},
    {0},
};

/* ---- Measuring ---- */

/* Equal numbers of each type. */
static PathAssignment *typed_items(Bench *bench, uint32_t types, bool shuffled) {
    PathAssignment *plan = plan_new(bench, bench_tiny(bench) ? TINY_PLAN : PLAN);
    for (size_t i = 0; i < plan->count; i++)
        plan->values[i] = (uint32_t)(i * types / plan->count);
    if (shuffled)
        random_shuffle(bench_random(bench), plan->values, plan->count);
    return plan;
}

static void measure_orders(Bench *bench) {
    static const struct {
        const char *label;
        uint32_t types;
        bool shuffled;
    } orders[] = {{"one type", 1},
                  {"2 types, shuffled", 2, true},
                  {"2 types, partitioned", 2},
                  {"8 types, shuffled", MANY_TYPES, true},
                  {"8 types, batched", MANY_TYPES}};
    Series *series = bench_series(bench, (Series){.id = "order",
                                                  .title = "The same items, shuffled and sorted",
                                                  .metric = METRIC_SLOWDOWN,
                                                  .role = ROLE_FEATURED});
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        const PathAssignment *plan = typed_items(bench, orders[i].types, orders[i].shuffled);
        Launch launch = planned_launch(bench, "process", plan);
        if (launch.groups * launch.group_size < plan->count)
            launch.groups = plan->count / launch.group_size;
        launch.passes = MANY_TYPES;
        bench_case(bench, series, orders[i].label, &launch);
    }
}

static void reset_cursors(Bench *bench, Launch *launch, uint32_t iterations) {
    (void)iterations;
    bench_write(bench, launch->args[2].buffer, 0, (uint32_t[2]){0}, 2 * sizeof(uint32_t));
}

/* Every item once, and none of type 0 after one of type 1. */
static bool is_partitioned(Bench *bench, const Launch *launch, const uint32_t *out, uint32_t iterations,
                           double *count) {
    (void)bench, (void)iterations, (void)count;
    size_t items = launch->groups * launch->group_size, place = 0;
    bool *seen = must_allocate(calloc(items, sizeof *seen));
    for (; place < items && out[place] < items && !seen[out[place]]; place++) {
        if (place > 0 && planned(launch, out[place]) < planned(launch, out[place - 1]))
            break;
        seen[out[place]] = true;
    }
    free(seen);
    return place == items;
}

static void measure_partition(Bench *bench) {
    Series *series = bench_series(bench, (Series){.id = "partition",
                                                  .title = "A partitioning pass, launch included",
                                                  .y = {"time per item", "ns"}});
    Launch launch = planned_launch(bench, "partition", typed_items(bench, 2, true));
    launch.args[2] = arg_buffer(bench_buffer(bench, (uint32_t[2]){0}, 2 * sizeof(uint32_t)));
    launch.work = 1;
    launch.iterations = 1;
    launch.expect = NULL;
    launch.check = is_partitioned;
    launch.prepare = reset_cursors;
    bench_case(bench, series, "two types", &launch);
}

static uint32_t expect_reformed(const Launch *launch, size_t item, uint32_t iterations) {
    return (uint32_t)(item & 7) +
           iterations * (1 + launch->args[4].number * ARM_STEPS * (planned(launch, item) + 1));
}

static void measure_reforming(Bench *bench) {
    Series by_window = {.title = "Forming warps anew inside the kernel",
                        .plot = "reform",
                        .x = {"window", "lanes", true},
                        .y = {"relative time", "ratio"},
                        .metric = METRIC_SLOWDOWN,
                        .baseline = "reform"};
    Series *whole = bench_series(bench, series_like(by_window, "reform", "regrouping and arms"));
    Series *own_cost = bench_series(bench, series_like(by_window, "reform_cost", "regrouping alone"));
    Launch launch = planned_launch(bench, "reform", typed_items(bench, 2, true));
    launch.group_size = bench_kernel_group_size(bench, "reform", launch.group_size);
    launch.args[3] = arg_uint(1);
    launch.args[4] = arg_uint(REFORM_PASSES);
    launch.args[5] = launch.args[6] = arg_local(launch.group_size * sizeof(uint32_t));
    launch.work = 1;
    launch.passes = 2 * REFORM_PASSES + REFORM_SCAN_PASSES;
    launch.min_iterations = launch.sufficient_iterations = 1;
    launch.expect = expect_reformed;
    bench_point(bench, whole, 1, &launch);
    Numbers windows = bench_sweep(bench, "windows");
    for (size_t i = 0; i < windows.count && windows.values[i] <= (double)launch.group_size; i++) {
        launch.args[3] = arg_uint((size_t)windows.values[i]);
        if (windows.values[i] > 1)
            bench_point(bench, whole, windows.values[i], &launch);
    }
    launch.args[4] = arg_uint(0);
    bench_point(bench, own_cost, launch.args[3].number, &launch);
}

static void measure(Bench *bench) {
    measure_orders(bench);
    measure_reforming(bench);
    measure_partition(bench);
}

/* ---- Findings ---- */

static const FindingSpec findings[] = {
    {"regroup.partition_speedup", "Speed-up from partitioning two types", "ratio", .documented = 2},
    {"regroup.break_even", "Arm length that repays a partitioning pass", "steps"},
    {"regroup.reform_speedup", "Speed-up from regrouping within a group, cost included", "ratio"},
    {0},
};

static Estimate speedup(const Analysis *analysis, const char *shuffled, const char *sorted) {
    return cost_ratio(analysis_case(analysis, "order", shuffled), analysis_case(analysis, "order", sorted));
}

static const Point *widest_window(const Analysis *analysis) {
    PointList points = analysis_points(analysis, "reform");
    return points.count > 1 ? points.items[points.count - 1] : NULL;
}

static void infer(const Analysis *analysis) {
    Estimate gain = speedup(analysis, "2 types, shuffled", "2 types, partitioned");
    set_finding(analysis, "regroup.partition_speedup", gain, NULL);
    set_finding(analysis, "regroup.reform_speedup",
                cost_ratio(analysis_point(analysis, "reform", 1), widest_window(analysis)), NULL);
    Estimate saved_per_step =
        estimate_product(point_cost(analysis_case(analysis, "order", "2 types, partitioned")),
                         estimate_difference(gain, estimate_exact(1)));
    if (gain.high < FREE)
        set_absent(analysis, "regroup.break_even", "partitioning saves nothing here");
    else if (gain.low > FREE)
        set_finding(analysis, "regroup.break_even",
                    estimate_quotient(case_estimate(analysis, "partition", "two types"), saved_per_step),
                    NULL);
}

/* ---- The documents' model ---- */

/* How many of the types a warp of shuffled items holds, on average. */
static double model_types_met(const Analysis *analysis, double types) {
    return types * (1 - pow(1 - 1 / types, model_warp_width(analysis)));
}

/* Sorting a window leaves one split warp in it. */
static double model_reform(const Analysis *analysis, double window) {
    return fmin(1, (1 + model_warp_width(analysis) / window) / 2);
}

static void predict(const Analysis *analysis) {
    FOR_EACH (Point, point, analysis_points(analysis, "order"))
        point->predicted = 1;
    predict_case(analysis, "order", "2 types, shuffled", model_types_met(analysis, 2));
    predict_case(analysis, "order", "8 types, shuffled", model_types_met(analysis, MANY_TYPES));
    FOR_EACH (Point, point, analysis_points(analysis, "reform"))
        point->predicted = model_reform(analysis, point->x);
    advise(analysis, "regroup.break_even",
           "Partition data by its condition first when the arms are longer than about %.0f operations.",
           finding_or(analysis, "regroup.break_even", 0));
}

/* ---- Claims ---- */

static Judgement judge_sorting(const Analysis *analysis, double types, const char *shuffled,
                               const char *sorted, double min) {
    return judge_both(
        judge_at_least(speedup(analysis, shuffled, sorted), model_types_met(analysis, types), min),
        judge_at_most(case_estimate(analysis, "order", sorted), 1, FREE),
        "sorted items stay slower than items of one type");
}

static Judgement judge_partition(const Analysis *analysis) {
    return judge_sorting(analysis, 2, "2 types, shuffled", "2 types, partitioned", 1.5);
}

static Judgement judge_batch(const Analysis *analysis) {
    return judge_sorting(analysis, MANY_TYPES, "8 types, shuffled", "8 types, batched", 2.5);
}

static Judgement judge_dynamic(const Analysis *analysis) {
    double width = model_warp_width(analysis);
    const Point *widest = widest_window(analysis);
    if (widest && widest->x < WARPS_TO_GAIN * width)
        return judge_plainly(UNTESTED, NAN, "it needs groups, and a window, of at least four warps");
    Judgement several =
        judge_at_most(point_estimate(widest), model_reform(analysis, widest ? widest->x : NAN), 0.8);
    Judgement one = judge_at_least(point_estimate(analysis_point(analysis, "reform", width)), 1, 0.9);
    return given_warp_width(analysis, judge_both(several, one, "regrouping within a single warp gains too"));
}

static const ClaimSpec claims[] = {
    {"regroup-partition", "A", "gpu",
     "Partitioning the data by its condition removes the penalty of a branch",
     .rule = "Partitioned items run at least 1.5 times as fast as shuffled ones, and cost at most 1.25 times "
             "items of one type.",
     .unit = "ratio", .judge = judge_partition},
    {"regroup-batch", "B", "gpu", "Batching by material or type removes it too",
     .rule = "Eight types in batches run at least 2.5 times as fast as shuffled (a warp of only four lanes "
             "meets 3.3 types), and cost at most 1.25 times one type.",
     .unit = "ratio", .judge = judge_batch},
    {"regroup-dynamic", "C", "gpu",
     "Forming new warps from threads on the same path avoids the waste; splitting one warp does not",
     .rule = "Regrouping across a whole group, its own cost included, takes at most 0.8 of the time without; "
             "within one warp, at least 0.9.",
     .unit = "ratio", .judge = judge_dynamic},
    {0},
};

const Probe regroup_probe = {
    .id = "regroup",
    .title = "Regrouping",
    .question =
        "Does sorting work by the path it takes remove the cost of divergence, and when does that pay?",
    .method = "Items of two and of eight types, each type with its own arm, are processed shuffled and "
              "sorted. A one-pass partition on the device is timed with its launch; over the time that "
              "sorting saves per step, it gives the arm length that breaks even. A third kernel forms warps "
              "anew in software: it compacts the items of a window by path through local memory, runs them "
              "and sends the results back, for windows from part of a warp to a whole group.",
    .parameters = parameters,
    .findings = findings,
    .claims = claims,
    .measure = measure,
    .infer = infer,
    .predict = predict,
};
