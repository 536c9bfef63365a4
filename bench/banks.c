/* Local-memory banks.
 *
 * Lanes read local memory at a stride. If consecutive words lie in B banks that each serve one word at a
 * time, a stride s puts gcd(s, B) different words into each bank that it touches, and the read takes that
 * many turns. So cost doubles with each power of two up to B, stops there, and falls back at every odd
 * stride. Further patterns test what the documents say is free, and what they say is not. */
#include "host/probe/probe.h"

#include "host/stats/period.h"

#include <math.h>

enum {
    LANES =
        64, /* The widest warp; larger groups repeat the pattern. As in the kernel, like the next three. */
    READS_PER_PASS = 16,
    STEPS_PER_CHAIN = 16,
    TILE = 32,
    GROUP_SIZE = 256,
    DOCUMENTED_BANKS = 32,
    SHARERS_JUDGED = 4, /* Fewer than any warp has lanes, so this is never a broadcast. */
    STRIDE_BESIDE = 8,  /* Conflicts on every banked design, and leaves the issue slots nearly empty. */
    MAX_ARITHMETIC_PASSES = 64,
};

/* A pattern is free when it costs at most this much more than consecutive words; the least conflict costs 2.
 */
static const double FREE = 1.25;

static const Parameter parameters[] = {
    {"strides", "Words between neighbouring lanes; 1 is always measured",
     .values = "1..8,12,15,16,17,24,31,32,33,48,63,64,65,96,127,128", .tiny = "1..128*2,3,6,17,33",
     .quick = "1..128*2,3,5,6,12,17,31,33,65", .thorough = "1..66,96,127,128", .min = 1, .max = 256},
    {0},
};

/* ---- Measuring ---- */

typedef struct {
    uint32_t words[LANES];
} Pattern;

static Pattern strided(size_t stride, size_t lanes_per_word) {
    Pattern pattern;
    for (size_t lane = 0; lane < LANES; lane++)
        pattern.words[lane] = (uint32_t)(lane / lanes_per_word * stride);
    return pattern;
}

/* Random swaps of the halves of every aligned block keep each block together, so the lanes of a warp of any
 * width still meet different banks, however many there are. Each lane then gets a random row. */
static Pattern permuted(Random *random) {
    Pattern pattern = strided(1, 1);
    for (uint32_t half = 1; half < LANES; half *= 2)
        for (uint32_t block = 0; block < LANES; block += 2 * half) {
            uint32_t swap = random_below(random, 2) ? half : 0;
            for (uint32_t lane = block; lane < block + 2 * half; lane++)
                pattern.words[lane] ^= swap;
        }
    for (size_t lane = 0; lane < LANES; lane++)
        pattern.words[lane] += LANES * (uint32_t)random_below(random, 4);
    return pattern;
}

static uint32_t expect_words(const Launch *launch, size_t item, uint32_t iterations) {
    const Pattern *pattern = launch->context;
    return iterations * READS_PER_PASS * scramble(pattern->words[item % launch->group_size % LANES]);
}

/* A table that wrapped would turn conflicts into sharing, so it grows to hold the pattern. Patterns that are
 * compared ask for the same `table_bytes`, which gives them the same occupancy. */
static Launch reading(Bench *bench, Pattern pattern, size_t table_bytes) {
    for (size_t lane = 0; lane < LANES; lane++)
        if (table_bytes < (pattern.words[lane] + 1) * sizeof(uint32_t))
            table_bytes = (pattern.words[lane] + 1) * sizeof(uint32_t);
    size_t group_size = bench_group_size(bench, GROUP_SIZE);
    return (Launch){
        .kernel = "read_words",
        .args = {arg_buffer(bench_buffer(bench, &pattern, sizeof pattern)), arg_local(table_bytes)},
        .groups = bench_groups(bench, group_size),
        .group_size = group_size,
        .work = READS_PER_PASS,
        .expect = expect_words,
        .context = arena_copy(bench_arena(bench), &pattern, 1, sizeof pattern),
    };
}

/* What the largest stride that fits needs, with room for the few bytes that some drivers take. */
static size_t common_table_bytes(Bench *bench, Numbers strides) {
    double bytes = 0;
    for (size_t i = 0; i < strides.count; i++) {
        double needed = ((LANES - 1) * strides.values[i] + 1) * sizeof(uint32_t);
        if (needed + 64 <= bench_device(bench)->local_bytes)
            bytes = needed;
    }
    return (size_t)bytes;
}

static void add_stride(Bench *bench, Series *full, Series *alone, size_t stride, size_t table_bytes) {
    Launch launch = reading(bench, strided(stride, 1), table_bytes);
    bench_point(bench, full, (double)stride, &launch);
    launch.groups = 1;
    launch.group_size = bench_group_size(bench, LANES);
    if ((stride & (stride - 1)) == 0)
        bench_point(bench, alone, (double)stride, &launch);
}

static void measure_patterns(Bench *bench) {
    Numbers strides = bench_sweep(bench, "strides");
    size_t table_bytes = common_table_bytes(bench, strides);
    Series by_stride = {.title = "Local reads by stride",
                        .plot = "stride",
                        .x = {"stride", "words", true},
                        .y.log = true,
                        .metric = METRIC_SLOWDOWN};
    Series *full = bench_series(bench, series_like(by_stride, "stride", "full device"));
    Series *alone = bench_series(bench, series_like(by_stride, "stride_alone", "one small group"));
    full->role = ROLE_FEATURED;
    add_stride(bench, full, alone, 1, table_bytes);
    for (size_t i = 0; i < strides.count; i++)
        if (strides.values[i] > 1)
            add_stride(bench, full, alone, (size_t)strides.values[i], table_bytes);

    Series *mappings = bench_series(bench, (Series){.id = "mapping",
                                                    .title = "Mappings that should be free",
                                                    .metric = METRIC_SLOWDOWN,
                                                    .baseline = "stride"});
    Launch launch = reading(bench, permuted(bench_random(bench)), table_bytes);
    bench_case(bench, mappings, "permuted", &launch);
    launch = reading(bench, strided(1, LANES), table_bytes);
    bench_case(bench, mappings, "broadcast", &launch);

    Series *sharing = bench_series(bench, (Series){.id = "sharing",
                                                   .title = "Some lanes sharing each word",
                                                   .x = {"lanes per word", "lanes", true},
                                                   .metric = METRIC_SLOWDOWN,
                                                   .baseline = "stride"});
    for (size_t sharers = 2; sharers <= 8; sharers *= 2) {
        launch = reading(bench, strided(1, sharers), table_bytes);
        bench_point(bench, sharing, (double)sharers, &launch);
    }
}

static uint32_t expect_tile(const Launch *launch, size_t item, uint32_t iterations) {
    uint32_t first = (uint32_t)(item % launch->group_size % TILE) * launch->args[2].number, sum = 0;
    for (uint32_t read = 0; read < READS_PER_PASS; read++)
        sum += scramble(first + read % 4 * launch->args[3].number);
    return iterations * sum;
}

static void measure_tile(Bench *bench) {
    static const struct {
        const char *label;
        size_t lane_step, read_step;
    } walks[] = {{"rows", 1, TILE}, {"columns", TILE, 1}, {"padded columns", TILE + 1, 1}};
    Series *series = bench_series(
        bench, (Series){.id = "tile", .title = "Reading a 32 x 32 tile", .metric = METRIC_SLOWDOWN});
    size_t group_size = bench_group_size(bench, GROUP_SIZE), words = TILE * (TILE + 1);
    for (size_t i = 0; i < COUNT_OF(walks); i++)
        bench_case(bench, series, walks[i].label,
                   &(Launch){.kernel = "read_tile",
                             .args = {arg_local(words * sizeof(uint32_t)), arg_uint(words),
                                      arg_uint(walks[i].lane_step), arg_uint(walks[i].read_step)},
                             .groups = bench_groups(bench, group_size),
                             .group_size = group_size,
                             .work = READS_PER_PASS,
                             .expect = expect_tile});
}

static uint32_t expect_beside(const Launch *launch, size_t item, uint32_t iterations) {
    size_t lane = item % launch->group_size;
    if (lane < launch->group_size / 2)
        return expect_words(launch, item, iterations * launch->args[2].number);
    return 4 * ((uint32_t)(lane & 1) + iterations * launch->args[3].number * STEPS_PER_CHAIN) + 12;
}

static Point *add_beside(Bench *bench, Series *series, const char *label, size_t read_passes,
                         size_t arithmetic_passes) {
    Launch launch = reading(bench, strided(STRIDE_BESIDE, 1), 0);
    launch.kernel = "read_beside_arithmetic";
    launch.args[2] = arg_uint(read_passes);
    launch.args[3] = arg_uint(arithmetic_passes);
    launch.args[4] = arg_float(1);
    launch.work = 1;
    launch.passes = (uint32_t)(read_passes + arithmetic_passes);
    launch.sufficient_iterations = 1;
    launch.expect = expect_beside;
    return bench_case(bench, series, label, &launch);
}

/* Overlap shows best when both halves take equally long, so a first look sets the amount of arithmetic. */
static void measure_beside_arithmetic(Bench *bench) {
    Series *balance =
        bench_series(bench, (Series){.id = "balance", .metric = METRIC_SLOWDOWN, .role = ROLE_SEARCH});
    add_beside(bench, balance, "arithmetic", 0, 1);
    const Point *reads = add_beside(bench, balance, "reads", 1, 0);
    bench_sample(bench);
    size_t passes = (size_t)fmin(fmax(round(reads->y), 1), MAX_ARITHMETIC_PASSES);

    Series *series = bench_series(bench, (Series){.id = "beside",
                                                  .title = "Arithmetic warps beside conflicting ones",
                                                  .metric = METRIC_SLOWDOWN});
    add_beside(bench, series, "reads", 1, 0);
    add_beside(bench, series, "arithmetic", 0, passes);
    add_beside(bench, series, "both", 1, passes);
}

static void measure(Bench *bench) {
    measure_beside_arithmetic(bench);
    measure_patterns(bench);
    measure_tile(bench);
}

/* ---- Findings ---- */

static const FindingSpec findings[] = {
    {"banks.count", "Local-memory banks", "banks", .discrete = true, .reported = "local_banks",
     .documented = DOCUMENTED_BANKS, .headline = 2},
    {"banks.conflict_slowdown", "Cost of a full bank conflict", "ratio"},
    {0},
};

static void infer(const Analysis *analysis) {
    Period period = detect_period(series_curve(analysis->arena, analysis_series(analysis, "stride")));
    set_detected(analysis, "banks.count", period.detection, period.period, period.reason);
    if (period.detection == DETECTED) {
        set_finding(analysis, "banks.conflict_slowdown",
                    point_estimate(analysis_point(analysis, "stride", period.period)), NULL);
        mark_series(analysis, "stride", period.period, "banks");
    } else {
        set_detected(analysis, "banks.conflict_slowdown", period.detection, NAN, period.reason);
    }
}

/* ---- The documents' model ---- */

static double model_banks(const Analysis *analysis) {
    return finding_or(analysis, "banks.count", DOCUMENTED_BANKS);
}

/* gcd(stride, banks). A warp with fewer lanes than there are banks has that much room before it conflicts. */
static double model_slowdown(const Analysis *analysis, double stride) {
    double banks = model_banks(analysis), degree = banks;
    for (double rest = stride; rest >= 1;) {
        double next = fmod(degree, rest);
        degree = rest;
        rest = next;
    }
    return fmax(1, degree * fmin(1, finding_or(analysis, "divergence.warp_width", banks) / banks));
}

static void predict(const Analysis *analysis) {
    FOR_EACH (Point, point, analysis_points(analysis, "stride"))
        point->predicted = model_slowdown(analysis, point->x);
    FOR_EACH (Point, point, analysis_points(analysis, "stride_alone"))
        point->predicted = model_slowdown(analysis, point->x);
    FOR_EACH (Point, point, analysis_points(analysis, "mapping"))
        point->predicted = 1;
    FOR_EACH (Point, point, analysis_points(analysis, "sharing"))
        point->predicted = point->x;
    predict_case(analysis, "tile", "rows", 1);
    predict_case(analysis, "tile", "columns", model_slowdown(analysis, TILE));
    predict_case(analysis, "tile", "padded columns", 1);
    predict_case(analysis, "beside", "both", 1 + case_estimate(analysis, "beside", "arithmetic").value);

    double banks = model_banks(analysis);
    advise(analysis, "banks.count",
           "Give local tiles that are read by column an odd row length, such as %.0f words instead of %.0f.",
           banks + 1, banks);
}

/* ---- Claims ---- */

static Judgement judge_count(const Analysis *analysis) {
    return judge_exactly(report_finding(analysis->report, "banks.count"), DOCUMENTED_BANKS);
}

static Judgement judge_parallel(const Analysis *analysis) {
    double banks = model_banks(analysis);
    return judge_near(point_estimate(analysis_point(analysis, "stride", banks)),
                      model_slowdown(analysis, banks), 1.5);
}

static Judgement judge_serial(const Analysis *analysis) {
    Judgement fit = judge_at_most(series_misfit(analysis_series(analysis, "stride")), 1, 1.4);
    if (fit.verdict == AGREES && !estimate_known(finding_estimate(analysis, "banks.count")))
        return judge_plainly(INCONCLUSIVE, 1, "the strides measured do not show a period");
    return judge_both(fit, judge_at_most(case_estimate(analysis, "tile", "padded columns"), 1, FREE),
                      "padding the tile does not remove its conflicts");
}

static Judgement judge_permutation(const Analysis *analysis) {
    return judge_at_most(case_estimate(analysis, "mapping", "permuted"), 1, FREE);
}

static Judgement judge_broadcast(const Analysis *analysis) {
    return judge_at_most(case_estimate(analysis, "mapping", "broadcast"), 1, FREE);
}

static Judgement judge_multicast(const Analysis *analysis) {
    return judge_at_least(point_estimate(analysis_point(analysis, "sharing", SHARERS_JUDGED)), SHARERS_JUDGED,
                          1.6);
}

static Judgement judge_not_hidden(const Analysis *analysis) {
    if (finding_absent(analysis, "banks.count"))
        return judge_plainly(UNTESTED, 1,
                             "it needs local memory with banks, and this device shows no conflicts");
    Estimate arithmetic = case_estimate(analysis, "beside", "arithmetic");
    if (arithmetic.value < 0.4 || arithmetic.value > 2.5)
        return judge_plainly(INCONCLUSIVE, 1, "the two kinds of warp could not be given similar times");
    Estimate apart = estimate_sum(estimate_exact(1), arithmetic);
    return judge_at_least(estimate_quotient(case_estimate(analysis, "beside", "both"), apart), 1, 0.88);
}

static const ClaimSpec claims[] = {
    {"bank-count", "A", "fermi", "Local memory has 32 banks",
     .rule = "The stride at which the cost stops doubling is exactly 32 words.", .unit = "banks",
     .judge = judge_count},
    {"bank-parallel", "A", "gpu", "n banks give n times the bandwidth of one",
     .rule = "Reading from one bank only is slower than reading from all by the number of banks (or of "
             "lanes, if that is smaller), within a factor of 1.5.",
     .unit = "ratio", .judge = judge_parallel},
    {"bank-serial", "A", "gpu", "Lanes that read from the same bank take turns",
     .rule = "Over all strides the slowdown misses gcd(stride, banks) by a factor of at most 1.4, and a "
             "padded tile's columns cost at most 1.25 times its rows.",
     .unit = "ratio", .judge = judge_serial},
    {"bank-permutation", "A", "gpu", "Lanes may take the banks in any order at no cost",
     .rule = "A random one-to-one mapping costs at most 1.25 times consecutive words.", .unit = "ratio",
     .judge = judge_permutation},
    {"bank-broadcast", "A", "gpu", "A word that all lanes read is broadcast at no cost",
     .rule = "One word for all lanes costs at most 1.25 times consecutive words.", .unit = "ratio",
     .judge = judge_broadcast},
    {"bank-multicast", "A", "gpu", "A word that only some lanes share is a conflict",
     .correction = "Since Fermi, lanes that read the same word never conflict.",
     .rule = "Four lanes to a word should cost 4 times consecutive words; 1.6 times or more counts as a "
             "conflict.",
     .unit = "ratio", .judge = judge_multicast},
    {"bank-not-hidden", "A", "gpu", "No other warp runs while a conflict is served",
     .correction = "Other warps do run; only the local memory itself stays busy.",
     .rule = "Conflicting and arithmetic warps together take at least 0.88 of the sum of their times apart; "
             "full overlap would take about half.",
     .unit = "ratio", .judge = judge_not_hidden},
    {0},
};

const Probe banks_probe = {
    .id = "banks",
    .title = "Bank conflicts",
    .question = "How many banks has local memory, and which access patterns make lanes queue?",
    .method =
        "Many warps make independent reads of local memory, with neighbouring lanes a chosen number of words "
        "apart. With B banks the cost follows gcd(stride, B), so the bank count is the stride at which the "
        "cost stops doubling, provided that odd strides fall back. The same kernel reads permuted, broadcast "
        "and partly shared words, in a full device and in one small group. Two more read a tile by rows and "
        "by columns, with and without padding, and run arithmetic warps beside conflicting ones.",
    .parameters = parameters,
    .findings = findings,
    .claims = claims,
    .measure = measure,
    .infer = infer,
    .predict = predict,
};
