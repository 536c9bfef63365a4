/* Occupancy.
 *
 * A unit keeps as many groups resident as its thread slots, its registers and its local memory allow. Groups
 * count one another on the device while they use more and more of each, and the steps in that count give the
 * limits. The same compiled kernels are timed on latency-bound and on arithmetic-bound work, which shows what
 * the lost threads were worth, and where registers run out. */
#include "host/probe/probe.h"

#include "bench/common/dependent_loads.h"
#include "bench/common/residency.h"

#include <math.h>

enum {
    MIN_OPERATIONS = 64, /* As in the kernel, like the next. */
    KERNELS_PER_PROGRAM = 8,
    MIN_VALUES = 4,
    MANY_VALUES = 300,     /* Only CDNA holds more. Elsewhere such kernels add nothing but compile time. */
    GROUP_SIZE = 256,      /* Large enough to reach every GPU's thread limit before its limit on groups. */
    TABLE_BYTES = 4 << 20, /* Far beyond a first-level cache, whose size may depend on local memory's. */
    TINY_TABLE_BYTES = 16 << 10,
    MIN_PASSES = 16, /* Setting up and summing the values costs about three. */
    DOCUMENTED_THREADS = 2048,
    DOCUMENTED_REGISTERS = 65536,
    DOCUMENTED_WAVES = 10,
};
enum { CENSUS = WALK_ARGS, HELD, WALKS, COMPUTES, ONE }; /* The kernel's other arguments. */

/* Occupancy counts as reduced from this share of the full count down. */
static const double REDUCED = 0.75;

static const Parameter parameters[] = {
    {"live_values",
     "Values that each thread keeps at once: always 4, and over 300 only while the driver reports no spill",
     .values = "16,24,32,48,56,72,88,120,160,240,288,448,576", .tiny = "16,40",
     .quick = "32,56,88,120,200,288", .thorough = "8..128+8,160..320+16,384..640+64", .min = MIN_VALUES,
     .max = 640},
    {"local_bytes", "Local memory per group; sizes that the device lacks are left out", "B",
     .values = "2 KiB,4 KiB,8 KiB,16 KiB,32 KiB,47 KiB", .tiny = "4 KiB,16 KiB",
     .quick = "8 KiB,16 KiB,32 KiB", .thorough = "1024..65536+3072", .min = 4, .max = 1 << 20},
    {0},
};

/* ---- Measuring ---- */

typedef struct {
    size_t live;
    const char *name, *options;
    KernelInfo info;
} Variant;
typedef LIST_OF(Variant) Variants;

/* Counting launches have a census of their own, which is cleared as it is read. */
typedef struct {
    const Buffer *table, *census, *unread_census;
} Buffers;

static const uint32_t EMPTY_CENSUS[2];

/* A compiler that does not unroll the kernel's loops leaves the whole array in memory, which is no spill. */
static bool is_left_in_memory(const Variant *variant, const Variant *lightest) {
    return variant->info.private_bytes - lightest->info.private_bytes >=
           (double)(variant->live * sizeof(float));
}

/* A kernel with many values takes seconds to compile and is seldom needed, so it has a program to itself. */
static const char *program_options(Arena *arena, Numbers live, size_t index) {
    if (live.values[index] > MANY_VALUES)
        return arena_format(arena, COUNT_REGISTERS " -DLIVE_0=%.0f", live.values[index]);
    const char *options = COUNT_REGISTERS;
    size_t first = index - index % KERNELS_PER_PROGRAM;
    for (size_t i = first; i < first + KERNELS_PER_PROGRAM && i < live.count && live.values[i] <= MANY_VALUES;
         i++)
        options = arena_format(arena, "%s -DLIVE_%zu=%.0f", options, i - first, live.values[i]);
    return options;
}

static Variant *build_variant(Bench *bench, Numbers live, size_t index) {
    Variant *variant = ARENA_NEW(bench_arena(bench), Variant);
    variant->live = (size_t)live.values[index];
    variant->name = arena_format(bench_arena(bench), "hold_%zu", variant->live);
    variant->options = program_options(bench_arena(bench), live, index);
    variant->info = bench_kernel(bench, variant->name, variant->options);
    return variant;
}

/* The lightest kernel, then those of the sweep for as long as they can tell anything about registers. */
static Variants build_variants(Bench *bench) {
    Arena *arena = bench_arena(bench);
    Numbers sweep = bench_sweep(bench, "live_values"), live = {0};
    numbers_add(arena, &live, MIN_VALUES);
    for (size_t i = 0; i < sweep.count; i++)
        if (sweep.values[i] > MIN_VALUES)
            numbers_add(arena, &live, sweep.values[i]);
    Variants variants = {0};
    LIST_ADD(arena, variants, build_variant(bench, live, 0));
    for (size_t i = 1; i < live.count; i++) {
        if (live.values[i] > MANY_VALUES && variants.items[i - 1]->info.spill_bytes != 0)
            break;
        Variant *variant = build_variant(bench, live, i);
        if (is_left_in_memory(variant, variants.items[0])) {
            bench_fact(bench, "left_in_memory_from", live.values[i]);
            break;
        }
        LIST_ADD(arena, variants, variant);
    }
    return variants;
}

static size_t turns_per_pass(size_t live) {
    return (MIN_OPERATIONS + live - 1) / live;
}

static uint32_t expect_sum(const Launch *launch, size_t item, uint32_t iterations) {
    uint32_t live = (uint32_t)((const Variant *)launch->context)->live;
    uint32_t state = walk_end(launch, item, 0, launch->args[WALKS].number ? iterations : 0);
    if (launch->args[COMPUTES].number == 0)
        return state;
    return state + live * ((state & 1) + iterations * (uint32_t)turns_per_pass(live)) + live * (live - 1) / 2;
}

static bool read_census(Bench *bench, const Launch *launch, const uint32_t *out, uint32_t iterations,
                        double *threads_per_unit) {
    (void)out, (void)iterations;
    uint32_t census[2] = {0};
    bench_read(bench, launch->args[CENSUS].buffer, 0, census, sizeof census);
    bench_write(bench, launch->args[CENSUS].buffer, 0, EMPTY_CENSUS, sizeof EMPTY_CENSUS);
    uint32_t still_present = census[0], max_present = census[1];
    *threads_per_unit = (double)(max_present * launch->group_size) / bench_device(bench)->compute_units;
    return still_present == 0 && max_present >= 1 && max_present <= launch->groups;
}

static Launch walking(Bench *bench, const Buffers *buffers, Variant *variant, size_t group_size,
                      size_t local_bytes) {
    Launch launch = {.kernel = variant->name,
                     .options = variant->options,
                     .args = {[CENSUS] = arg_buffer(buffers->unread_census),
                              [HELD] = arg_local(local_bytes),
                              [WALKS] = arg_uint(1),
                              [COMPUTES] = arg_uint(0),
                              [ONE] = arg_float(1)},
                     .groups = bench_tiny(bench) ? 2 : bench_groups(bench, group_size),
                     .group_size = group_size,
                     .work = 1,
                     .expect = expect_sum,
                     .context = variant};
    walk_over(&launch, buffers->table, TABLE_BYTES);
    return launch;
}

static Point *add_count(Bench *bench, const Buffers *buffers, Series *series, double x, Launch launch) {
    launch.args[CENSUS] = arg_buffer(buffers->census);
    launch.check = read_census;
    return bench_point(bench, series, x, &launch);
}

static Series *counts_by(Bench *bench, const char *id, const char *title, Axis x) {
    return bench_series(
        bench,
        (Series){.id = id, .title = title, .x = x, .y = {"resident", "threads"}, .metric = METRIC_COUNT});
}

static void note_registers(Bench *bench, Point *point, const Variant *variant) {
    fact_set(bench_arena(bench), &point->facts, "live_values", (double)variant->live);
    if (variant->info.registers > 0)
        fact_set(bench_arena(bench), &point->facts, "registers", variant->info.registers);
    if (variant->info.spill_bytes >= 0)
        fact_set(bench_arena(bench), &point->facts, "spill_bytes", variant->info.spill_bytes);
}

static void measure_live_values(Bench *bench, const Buffers *buffers, Variants variants, size_t group_size) {
    bool by_registers = true;
    FOR_EACH (Variant, variant, variants)
        by_registers &= variant->info.registers > 0;
    Axis live_values = {"live values", "values", true};
    Series *counts =
        counts_by(bench, "registers", "Threads per unit, by what each one holds",
                  by_registers ? (Axis){"registers per thread", "registers", true} : live_values);
    counts->role = ROLE_FEATURED;
    Series costs = {.title = "The cost of holding more values",
                    .plot = "cost",
                    .x = live_values,
                    .y.log = true,
                    .metric = METRIC_SLOWDOWN};
    Series *latency = bench_series(bench, series_like(costs, "latency", "latency-bound"));
    Series *arithmetic = bench_series(bench, series_like(costs, "arithmetic", "arithmetic-bound"));
    FOR_EACH (Variant, variant, variants) {
        double live = (double)variant->live, x = by_registers ? variant->info.registers : live;
        Launch launch = walking(bench, buffers, variant, group_size, sizeof(uint32_t));
        if (!series_point(counts, x))
            note_registers(bench, add_count(bench, buffers, counts, x, launch), variant);
        note_registers(bench, bench_point(bench, latency, live, &launch), variant);
        launch.args[WALKS] = arg_uint(0);
        launch.args[COMPUTES] = arg_uint(1);
        launch.work = live * (double)turns_per_pass(variant->live);
        launch.min_iterations = MIN_PASSES;
        note_registers(bench, bench_point(bench, arithmetic, live, &launch), variant);
    }
}

/* Small groups, so that a few of them are few threads. */
static void measure_local_memory(Bench *bench, const Buffers *buffers, Variant *variant, size_t group_size) {
    Axis bytes = {"local memory per group", "B", true};
    Series *counts = counts_by(bench, "local", "Threads per unit, by local memory", bytes);
    Series *latency = bench_series(bench, (Series){.id = "local_latency",
                                                   .title = "Latency-bound work, by local memory",
                                                   .x = bytes,
                                                   .y.log = true,
                                                   .metric = METRIC_SLOWDOWN});
    Numbers sizes = bench_sweep(bench, "local_bytes");
    for (size_t i = 0; i < sizes.count && sizes.values[i] <= bench_device(bench)->local_bytes; i++) {
        Launch launch = walking(bench, buffers, variant, group_size, (size_t)sizes.values[i]);
        add_count(bench, buffers, counts, sizes.values[i], launch);
        bench_point(bench, latency, sizes.values[i], &launch);
    }
}

static void measure(Bench *bench) {
    Buffers buffers = {
        bench_random_buffer(bench, bench_tiny(bench) ? TINY_TABLE_BYTES : TABLE_BYTES, TINY_TABLE_BYTES),
        bench_buffer(bench, EMPTY_CENSUS, sizeof EMPTY_CENSUS),
        bench_buffer(bench, EMPTY_CENSUS, sizeof EMPTY_CENSUS)};
    Variants variants = build_variants(bench);
    Variant *lightest = variants.items[0];
    size_t allowed = lightest->info.max_group_size;
    size_t usual = bench_group_size(bench, allowed < GROUP_SIZE ? allowed : GROUP_SIZE);
    size_t small = usual >= 4 ? usual / 4 : 1;
    measure_live_values(bench, &buffers, variants, usual);
    measure_local_memory(bench, &buffers, lightest, small);
    Series *counts = counts_by(bench, "group_size", "Threads per unit, by group size",
                               (Axis){"group size", "threads", true});
    for (size_t size = small; size <= 2 * usual && (size <= allowed || size == small); size *= 2)
        add_count(bench, &buffers, counts, (double)size,
                  walking(bench, &buffers, lightest, size, sizeof(uint32_t)));
}

/* ---- Findings ---- */

static const FindingSpec findings[] = {
    {"occupancy.resident_threads", "Resident threads per unit", "threads", .discrete = true,
     .documented = DOCUMENTED_THREADS, .headline = 6},
    {"occupancy.register_file", "Registers per unit", "registers", .reported = "registers_per_group",
     .documented = DOCUMENTED_REGISTERS},
    {"occupancy.spill_point", "Live values at which a thread spills", "values"},
    {0},
};

static void found_limit(const Analysis *analysis, const char *id, Limit limit) {
    if (limit.detection == DETECTED)
        set_finding(analysis, id, limit.limit, limit.reason);
    else
        set_detected(analysis, id, limit.detection, NAN, limit.reason);
}

static void infer(const Analysis *analysis) {
    Limit threads =
        detect_thread_limit(analysis_points(analysis, "group_size"), analysis->report->device.compute_units);
    found_limit(analysis, "occupancy.resident_threads", threads);
    found_limit(analysis, "occupancy.register_file",
                threads.detection == DETECTED
                    ? detect_register_file(analysis_points(analysis, "registers"), threads.limit.value)
                    : threads);
    Limit spill = detect_spill_point(analysis_points(analysis, "arithmetic"));
    if (spill.detection != DETECTED && fact_get(analysis->record->facts, "left_in_memory_from") > 0)
        spill.reason = "this compiler puts the larger kernels' values in memory from the start";
    found_limit(analysis, "occupancy.spill_point", spill);
    mark_series(analysis, "arithmetic", spill.limit.value, "spills");
}

/* ---- The documents' model ---- */

static const Point *first_point(const Analysis *analysis, const char *series) {
    PointList points = analysis_points(analysis, series);
    return points.count ? points.items[0] : NULL;
}

static double first_y(const Analysis *analysis, const char *series) {
    return point_estimate(first_point(analysis, series)).value;
}

static double threads_holding(const Analysis *analysis, double live) {
    FOR_EACH (Point, point, analysis_points(analysis, "registers"))
        if (fact_get(point->facts, "live_values") == live)
            return point->y;
    return NAN;
}

static void predict_registers(const Analysis *analysis, double limit) {
    double file = finding_or(analysis, "occupancy.register_file", DOCUMENTED_REGISTERS);
    double full = first_y(analysis, "registers"), max_live = NAN;
    FOR_EACH (Point, point, analysis_points(analysis, "registers")) {
        double registers = fact_get(point->facts, "registers");
        if (registers > 0)
            point->predicted = fmin(limit, threads_that_fit(file, registers, point->group_size));
        max_live = point->y >= full ? fact_get(point->facts, "live_values") : max_live;
    }
    FOR_EACH (Point, point, analysis_points(analysis, "latency"))
        point->predicted = full / threads_holding(analysis, point->x);
    if (estimate_known(finding_estimate(analysis, "occupancy.register_file")))
        advise(analysis, "occupancy.register_file",
               "Keep a latency-bound kernel within %.0f registers per thread, so that all %.0f threads of a "
               "unit stay resident.",
               floor(file / limit), limit);
    else if (max_live > MIN_VALUES)
        advise(analysis, "occupancy.resident_threads",
               "Keep a latency-bound kernel within about %.0f live values per thread, the most that was seen "
               "at full occupancy.",
               max_live);
}

/* A unit may have more local memory than one group can ask for: its capacity is the most that was in use. */
static void predict_local_memory(const Analysis *analysis) {
    double capacity = 0, full = first_y(analysis, "local");
    FOR_EACH (Point, point, analysis_points(analysis, "local"))
        capacity = fmax(capacity, point->y / point->group_size * point->x);
    FOR_EACH (Point, point, analysis_points(analysis, "local")) {
        double limit = point_estimate(analysis_point(analysis, "group_size", point->group_size)).value;
        point->predicted =
            fmin(limit, threads_that_fit(capacity, point->x / point->group_size, point->group_size));
    }
    FOR_EACH (Point, point, analysis_points(analysis, "local_latency"))
        point->predicted = full / point_estimate(analysis_point(analysis, "local", point->x)).value;
}

static void predict(const Analysis *analysis) {
    double limit = finding_estimate(analysis, "occupancy.resident_threads").value;
    FOR_EACH (Point, point, analysis_points(analysis, "group_size"))
        point->predicted = threads_that_fit(isnan(limit) ? DOCUMENTED_THREADS : limit, 1, point->x);
    if (isnan(limit))
        return;
    predict_registers(analysis, limit);
    predict_local_memory(analysis);
}

/* ---- Claims ---- */

/* The verdict holds only where the counts show a thread limit. Without one, it is `if_absent`. */
static Judgement given_residency(const Analysis *analysis, Verdict if_absent, Judgement judgement) {
    const Finding *threads = report_finding(analysis->report, "occupancy.resident_threads");
    if (threads->state == MEASURED)
        return judgement;
    if (threads->state == ABSENT && if_absent == UNTESTED)
        return judge_plainly(UNTESTED, judgement.predicted,
                             "it needs units that hold several groups at once, and these run one at a time");
    return judge_plainly(threads->state == ABSENT ? if_absent : INCONCLUSIVE, judgement.predicted,
                         threads->reason);
}

static const Point *emptiest_point(const Analysis *analysis, const char *series) {
    const Point *emptiest = NULL;
    FOR_EACH (Point, point, analysis_points(analysis, series))
        if (point->y > 0 && (!emptiest || point->y <= emptiest->y))
            emptiest = point;
    return emptiest;
}

/* The count must fall as the model says; where the model expects no fall, the sweep was too short to tell. */
static Judgement judge_fall(const Analysis *analysis, const char *series, double enough_x) {
    const Point *emptiest = emptiest_point(analysis, series);
    double full = first_y(analysis, series);
    if (!emptiest || (emptiest->y > REDUCED * full && emptiest->x < enough_x))
        return given_residency(analysis, DIFFERS, judge_plainly(INCONCLUSIVE, NAN, "the sweep is too short"));
    Judgement fall = judge_at_most(estimate_exact(emptiest->y / full), emptiest->predicted / full, REDUCED);
    Estimate misfit = series_misfit(analysis_series(analysis, series));
    if (!isnan(emptiest->predicted))
        fall = judge_both(fall, judge_at_most(estimate_exact(misfit.value), 1, 1.3),
                          "the count falls, but not as the model says");
    return given_residency(analysis, DIFFERS, fall);
}

static Judgement judge_registers(const Analysis *analysis) {
    return judge_fall(analysis, "registers", 120);
}

static Judgement judge_local(const Analysis *analysis) {
    return judge_fall(analysis, "local", 16 << 10);
}

static Judgement judge_variable(const Analysis *analysis) {
    const Point *first = first_point(analysis, "arithmetic"), *last = NULL;
    if (first && isnan(fact_get(first->facts, "registers")))
        return judge_plainly(UNTESTED, 1,
                             "it needs an NVIDIA or AMD GPU, whose drivers give register counts");
    FOR_EACH (Point, point, analysis_points(analysis, "arithmetic"))
        if (point->x >= 64 && fact_get(point->facts, "spill_bytes") == 0)
            last = point;
    if (!first || !last)
        return judge_plainly(INCONCLUSIVE, 1, "no kernel held 64 values or more without spilling");
    double added = fact_get(last->facts, "registers") - fact_get(first->facts, "registers");
    return judge_near(estimate_exact(added / (last->x - first->x)), 1, 1.25);
}

static Judgement judge_low_slow(const Analysis *analysis) {
    const Point *emptiest = emptiest_point(analysis, "local");
    const Point *cost = emptiest ? analysis_point(analysis, "local_latency", emptiest->x) : NULL;
    return given_residency(
        analysis, UNTESTED,
        cost && cost->predicted >= 2
            ? judge_at_least(point_estimate(cost), cost->predicted, sqrt(cost->predicted))
            : judge_plainly(INCONCLUSIVE, NAN, "no launch had half the occupancy or less"));
}

static Judgement judge_not_always(const Analysis *analysis) {
    double full = first_y(analysis, "registers");
    const Point *best_full = NULL, *best_reduced = NULL;
    FOR_EACH (Point, point, analysis_points(analysis, "arithmetic")) {
        double threads = threads_holding(analysis, point->x);
        const Point **best = threads >= full ? &best_full : threads <= REDUCED * full ? &best_reduced : NULL;
        if (best && point->y > 0 && (!*best || point->y < (*best)->y))
            *best = point;
    }
    return given_residency(analysis, UNTESTED, judge_at_most(cost_ratio(best_reduced, best_full), 1, 1.1));
}

static Judgement judge_threads(const Analysis *analysis) {
    return judge_exactly(report_finding(analysis->report, "occupancy.resident_threads"), DOCUMENTED_THREADS);
}

static Judgement judge_file(const Analysis *analysis) {
    const Point *first = first_point(analysis, "registers");
    return given_residency(
        analysis, UNTESTED,
        first && isnan(fact_get(first->facts, "registers"))
            ? judge_plainly(UNTESTED, DOCUMENTED_REGISTERS,
                            "it needs an NVIDIA or AMD GPU, whose drivers give register counts")
            : judge_near(finding_estimate(analysis, "occupancy.register_file"), DOCUMENTED_REGISTERS, 1.25));
}

static Judgement judge_waves(const Analysis *analysis) {
    Facts reported = analysis->report->device.reported;
    double lanes = fact_get(reported, "simds_per_unit") *
                   finding_or(analysis, "divergence.warp_width", fact_get(reported, "warp_width"));
    if (!(lanes > 0))
        return judge_plainly(UNTESTED, DOCUMENTED_WAVES,
                             "it needs an AMD GPU, whose units are made of SIMDs");
    return judge_near(estimate_scaled(finding_estimate(analysis, "occupancy.resident_threads"), 1 / lanes),
                      DOCUMENTED_WAVES, 1.1);
}

static const ClaimSpec claims[] = {
    {"variable-per-register", "A", "gpu", "Each live local variable takes a register",
     .rule = "Up to the largest kernel that does not spill, each further value adds one register, within a "
             "factor of 1.25.",
     .unit = "registers", .judge = judge_variable},
    {"occupancy-registers", "A, B", "gpu",
     "The more registers a thread needs, the fewer threads are resident",
     .rule = "The count falls to 0.75 of the full count or less. Where registers are known, it misses "
             "min(limit, register file / registers), in whole groups, by a factor of at most 1.3.",
     .unit = "ratio", .judge = judge_registers},
    {"occupancy-local", "B", "gpu", "The use of local memory limits residency too",
     .rule = "The count falls to 0.75 of the full count or less, and misses floor(capacity / use) groups by "
             "a factor of at most 1.3.",
     .unit = "ratio", .judge = judge_local},
    {"occupancy-low-slow", "B", "gpu", "Low occupancy leaves stalls exposed",
     .rule = "With n times fewer threads resident, the same latency-bound work should take n times as long; "
             "the square root of n or more counts.",
     .unit = "ratio", .judge = judge_low_slow},
    {"occupancy-not-always", "B", "gpu", "The highest occupancy is not always the fastest",
     .rule = "On arithmetic, the best kernel at 0.75 of full occupancy or less costs at most 1.1 times the "
             "best at full occupancy.",
     .unit = "ratio", .judge = judge_not_always},
    {"resident-threads", "A", "kepler", "A compute unit holds 2048 threads",
     .rule = "The threads counted on the device at one time are exactly 2048 per unit.", .unit = "threads",
     .judge = judge_threads},
    {"register-file", "A", "kepler", "A unit has 65,536 registers, which is 32 per thread when it is full",
     .correction = "GK210 has 131,072, and the \"32 KB\" given for Fermi is 32 K registers.",
     .rule = "The sizes that explain the counts are within a factor of 1.25 of 65,536.", .unit = "registers",
     .judge = judge_file, .needs = {"occupancy.register_file"}},
    {"waves-per-simd", "B", "gcn", "About ten wavefronts stay resident per SIMD",
     .rule = "Resident threads / (warp width x SIMDs per unit) is within a factor of 1.1 of 10.",
     .unit = "wavefronts", .judge = judge_waves, .needs = {"occupancy.resident_threads"}},
    {0},
};

const Probe occupancy_probe = {
    .id = "occupancy",
    .title = "Occupancy",
    .question = "How many threads does a unit hold, what takes their places, and does it matter?",
    .method =
        "Each group adds itself to a counter, lingers on a random walk through memory, and takes itself off "
        "again; the highest count is the residency. It is taken by group size, by local memory per group, "
        "and by the values that each thread keeps live. The thread limit is the highest count that a limit "
        "on groups does not explain. Where the driver gives register counts, the register file is the size "
        "that explains every step. The same compiled kernels are timed on the walk, which is latency-bound, "
        "and on arithmetic, whose cost doubles once values spill.",
    .parameters = parameters,
    .findings = findings,
    .claims = claims,
    .measure = measure,
    .infer = infer,
    .predict = predict,
};
