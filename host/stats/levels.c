/* Heights are natural logarithms of latency, and positions are octaves of footprint, so that one rule serves
 * every cache. The steep stretches of the fitted staircase are steps. Steps with no plateau between them are
 * joined. A step ends a level if it stands clear of the noise and has a plateau on both sides. */
#include "host/stats/levels.h"

#include "host/stats/scatter.h"
#include "host/stats/staircase.h"

#include <math.h>

enum { MIN_POINTS = 5, MAX_STEPS = 64 };
/* A cache's edge does most of its rising within half an octave; TLB reach spreads over two or more. */
static const double WINDOW_OCTAVES = 0.5;
/* A step rises at least 1.18x in a window. The smallest real step known is 1.23x, on a mobile GPU, and the
 * steepest rise from TLB misses on a GPU is half of MIN_RISE. */
static const double MIN_RISE = 0.165;
/* A step ends where its rate has fallen to this share of its steepest. */
static const double EDGE_SHARE = 0.2;
/* A dip in the rate to this share of the rates on both sides separates two steps. */
static const double VALLEY_SHARE = 0.5;
/* A plateau is an octave that rises by less than this share of an octave of the steps beside it. */
static const double PLATEAU_OCTAVES = 1.0;
static const double PLATEAU_SHARE = 0.4;
/* A step is believed if it passes any of three tests. Its steepest window exceeds MIN_RISE by STEEP_ERRORS
 * standard errors of a point. Or its whole height exceeds 1.3x, the most that TLB misses add, by TALL_ERRORS.
 * Or the medians beside it differ by MIN_RISE plus MEDIAN_MARGIN_ERRORS of their own standard errors. */
static const double STEEP_ERRORS = 4;
static const double TALL_HEIGHT = 0.26;
static const double TALL_ERRORS = 6;
static const double MEDIAN_MARGIN_ERRORS = 2;
static const double MEDIAN_ERROR = 1.25; /* The ratio of a median's standard error to a mean's. */
enum { MIN_FOR_MEDIAN = 4 };
/* With more noise than this, a step of 2x could be missed, so a flat curve proves nothing. */
static const double MAX_NOISE_FOR_FLAT = 0.08;
/* A "plateau" that climbs 2.2x may hide a level, so the levels after it could not be numbered. */
static const double MAX_PLATEAU_CLIMB = 0.79;
/* No step is wider than this. The most gradual one known, a shared CPU cache's, takes three octaves. */
static const double WIDEST_STEP_OCTAVES = 4.5;
/* The last plateau counts as reached if it is this long and its last octave rises by under MIN_RISE. */
static const double LAST_PLATEAU_OCTAVES = 0.5;
/* Beyond this, two samples are too far apart to say which round size lies between them. */
static const double WIDEST_ROUNDED_BRACKET = 2.0;
/* Spreads and the extent of a rise leave out this share at each end. */
static const double SPREAD_TAIL = 0.1;

/* Gap i lies between points i and i + 1. */
typedef struct {
    size_t first, last; /* The points at the foot and the top of the main rise. */
    size_t from, to;    /* The same, including the shelves and ripples that belong to the step. */
    size_t steepest;    /* The steepest gap. */
} Step;

typedef struct {
    Staircase stairs;
    double rate[STAIRCASE_MAX_POINTS]; /* For each gap, the rise per octave in a window around it. */
    double noise;
    Step steps[MAX_STEPS];
    size_t step_count;
} StepSearch;

static double gap_middle(const Staircase *stairs, size_t gap) {
    return (stairs->octave[gap] + stairs->octave[gap + 1]) / 2;
}

static double gap_window(const Staircase *stairs, size_t gap) {
    return fmax(WINDOW_OCTAVES, stairs->octave[gap + 1] - stairs->octave[gap]);
}

static double rise_about(const Staircase *stairs, double octave, double width) {
    return staircase_height(stairs, octave + width / 2) - staircase_height(stairs, octave - width / 2);
}

/* Takes the steepest of the windows that hold the gap, so that a step shared by two gaps shows in full. */
static double gap_rate(const Staircase *stairs, size_t gap) {
    double window = gap_window(stairs, gap);
    double width = stairs->octave[gap + 1] - stairs->octave[gap];
    double slack = fmin(width, window - width) / 2;
    double rise = 0;
    for (int side = -1; side <= 1; side++)
        rise = fmax(rise, rise_about(stairs, gap_middle(stairs, gap) + side * slack, window));
    return rise / window;
}

static double steepest_rise(const StepSearch *search, Step step) {
    return search->rate[step.steepest] * gap_window(&search->stairs, step.steepest);
}

static double climb(const StepSearch *search, size_t from, size_t to) {
    return search->stairs.height[to] - search->stairs.height[from];
}

static Curve points_from_to(StepSearch *search, size_t from, size_t to) {
    return curve_slice((Curve){search->stairs.points, search->stairs.count}, from, to + 1);
}

/* Walks from the steepest gap in one direction (+1 or -1) and returns the step's outermost gap. */
static size_t outermost_gap(const StepSearch *search, const bool *taken, size_t steepest, int direction) {
    const double *rate = search->rate;
    size_t gap = steepest;
    size_t valley = steepest;
    for (;;) {
        size_t next = direction > 0 ? gap + 1 : gap - 1; /* Below 0 this wraps, and fails the next test. */
        if (next >= search->stairs.count - 1 || taken[next] || rate[next] < EDGE_SHARE * rate[steepest])
            return gap;
        if (rate[valley] < VALLEY_SHARE * rate[next])
            return valley;
        gap = next;
        if (rate[gap] < rate[valley])
            valley = gap;
    }
}

static void insert_step(StepSearch *search, Step step) {
    size_t place = search->step_count++;
    for (; place > 0 && search->steps[place - 1].first > step.first; place--)
        search->steps[place] = search->steps[place - 1];
    search->steps[place] = step;
}

/* The steepest steps are found first, so that a weak rise never swallows a strong one beside it. */
static void find_steps(StepSearch *search) {
    const Staircase *stairs = &search->stairs;
    size_t gaps = stairs->count - 1;
    bool taken[STAIRCASE_MAX_POINTS] = {false};
    for (size_t gap = 0; gap < gaps; gap++)
        search->rate[gap] = gap_rate(stairs, gap);
    while (search->step_count < MAX_STEPS) {
        size_t steepest = gaps;
        for (size_t gap = 0; gap < gaps; gap++)
            if (!taken[gap] && search->rate[gap] * gap_window(stairs, gap) >= MIN_RISE &&
                (steepest == gaps || search->rate[gap] > search->rate[steepest]))
                steepest = gap;
        if (steepest == gaps)
            return;
        size_t first = outermost_gap(search, taken, steepest, -1);
        size_t last = outermost_gap(search, taken, steepest, +1) + 1;
        for (size_t gap = first; gap < last; gap++)
            taken[gap] = true;
        insert_step(search, (Step){first, last, first, last, steepest});
    }
}

static double midpoint_height(const StepSearch *search, Step step) {
    return (search->stairs.height[step.first] + search->stairs.height[step.last]) / 2;
}

static size_t midpoint_gap(const StepSearch *search, Step step) {
    size_t gap = step.first;
    while (gap + 1 < step.last && search->stairs.height[gap + 1] < midpoint_height(search, step))
        gap++;
    return gap;
}

/* Returns whether some stretch between the steps, `width` octaves long, rises by less than `share` of what
 * the weaker step does. */
static bool flat_between(const StepSearch *search, Step lower, Step upper, double width, double share) {
    const Staircase *stairs = &search->stairs;
    double start = gap_middle(stairs, midpoint_gap(search, lower));
    double end = gap_middle(stairs, midpoint_gap(search, upper));
    double weaker = fmin(rise_about(stairs, start, width), rise_about(stairs, end, width));
    for (size_t i = lower.first; stairs->octave[i] + width <= end; i++)
        if (stairs->octave[i] >= start &&
            rise_about(stairs, stairs->octave[i] + width / 2, width) <= share * weaker)
            return true;
    return false;
}

/* A shelf must not drag a capacity towards itself, so one of two joined steps keeps its own midpoint: the
 * taller, or the first if it is comparable and a clear shelf follows it, as with a partitioned L2. */
static Step joined(const StepSearch *search, Step lower, Step upper) {
    double share = flat_between(search, lower, upper, WINDOW_OCTAVES, EDGE_SHARE) ? VALLEY_SHARE : 1;
    Step step = climb(search, lower.first, lower.last) >= share * climb(search, upper.first, upper.last)
                    ? lower
                    : upper;
    step.from = lower.from;
    step.to = upper.to;
    return step;
}

static void join_steps(StepSearch *search) {
    Step *steps = search->steps;
    size_t kept = 0;
    for (size_t i = 0; i < search->step_count; i++)
        if (kept == 0 || flat_between(search, steps[kept - 1], steps[i], PLATEAU_OCTAVES, PLATEAU_SHARE))
            steps[kept++] = steps[i];
        else
            steps[kept - 1] = joined(search, steps[kept - 1], steps[i]);
    search->step_count = kept;
}

/* Medians of the octave on each side have less noise than the fit, which follows single points at a step. */
static bool medians_differ(StepSearch *search, Step step) {
    Curve all = points_from_to(search, 0, search->stairs.count - 1);
    const CurvePoint *below = &all.points[midpoint_gap(search, step)];
    Curve before = curve_between(all, below[0].x / 2, below[0].x);
    Curve after = curve_between(all, below[1].x, below[1].x * 2);
    double error = MEDIAN_ERROR * search->noise * sqrt(1 / (double)before.count + 1 / (double)after.count);
    double rise = log(curve_quantile(after, 0.5) / curve_quantile(before, 0.5));
    return before.count >= MIN_FOR_MEDIAN && after.count >= MIN_FOR_MEDIAN &&
           rise >= fmax(MIN_RISE + MEDIAN_MARGIN_ERRORS * error, TALL_ERRORS * error);
}

static bool stands_clear_of_noise(StepSearch *search, Step step) {
    return steepest_rise(search, step) >= MIN_RISE + STEEP_ERRORS * search->noise ||
           climb(search, step.from, step.to) >= TALL_HEIGHT + TALL_ERRORS * search->noise ||
           medians_differ(search, step);
}

static void drop_weak_steps(StepSearch *search) {
    size_t kept = 0;
    for (size_t i = 0; i < search->step_count; i++)
        if (stands_clear_of_noise(search, search->steps[i]))
            search->steps[kept++] = search->steps[i];
    search->step_count = kept;
}

/* Two points make a plateau at the curve's end, unless the curve has outliers that could come as a pair. */
static size_t min_end_points(const Staircase *stairs) {
    for (size_t i = 0; i < stairs->count; i++)
        if (fabs(log(stairs->points[i].y) - stairs->height[i]) > MIN_RISE)
            return 4;
    return 2;
}

static bool levels_off(const StepSearch *search, Step step, size_t first_gap, size_t end_gap) {
    const Staircase *stairs = &search->stairs;
    if (end_gap - first_gap < min_end_points(stairs) - 1)
        return false;
    double octaves = stairs->octave[end_gap] - stairs->octave[first_gap];
    double rate = (climb(search, first_gap, end_gap) + STEEP_ERRORS * search->noise) / octaves;
    double step_rate =
        rise_about(stairs, gap_middle(stairs, step.steepest), PLATEAU_OCTAVES) / PLATEAU_OCTAVES;
    return octaves >= WINDOW_OCTAVES / 2 && rate < PLATEAU_SHARE * step_rate;
}

/* These two test whether a stretch that reaches the start of the curve, or its end, is much flatter than the
 * step. */
static bool has_floor(const StepSearch *search, Step step) {
    for (size_t end = 1; end <= midpoint_gap(search, step); end++)
        if (levels_off(search, step, 0, end))
            return true;
    return false;
}

static bool has_ceiling(const StepSearch *search, Step step) {
    size_t last = search->stairs.count - 1;
    for (size_t first = midpoint_gap(search, step) + 1; first < last; first++)
        if (levels_off(search, step, first, last))
            return true;
    return false;
}

/* Where a whole step falls between two samples, any size between them fits the data alike. Caches come in
 * round sizes, so 2^n or 3 x 2^n is then the best guess. Returns 0 if there is none in [low, high). */
static double round_size_between(double low, double high) {
    const double multiples[] = {1, 3};
    for (size_t i = 0; i < 2 && high <= WIDEST_ROUNDED_BRACKET * low; i++) {
        double size = multiples[i] * exp2(ceil(log2(low / multiples[i])));
        if (size < high)
            return size;
    }
    return 0;
}

static void place_rise(const StepSearch *search, Step step, Level *level) {
    double margin = SPREAD_TAIL * climb(search, step.first, step.last);
    size_t foot = midpoint_gap(search, step);
    size_t top = foot + 1;
    while (foot > step.first && climb(search, step.first, foot) > margin)
        foot--;
    while (top < step.last && climb(search, top, step.last) > margin)
        top++;
    level->rise_from = search->stairs.points[foot].x;
    level->rise_to = search->stairs.points[top].x;
}

static void place_capacity(const StepSearch *search, Step step, Level *level) {
    const Staircase *stairs = &search->stairs;
    size_t gap = midpoint_gap(search, step);
    double rise = climb(search, gap, gap + 1);
    double share = rise > 0 ? (midpoint_height(search, step) - stairs->height[gap]) / rise : 0.5;
    double low = stairs->points[gap].x;
    double high = stairs->points[gap + 1].x;
    bool unresolved = rise >= (1 - EDGE_SHARE) * climb(search, step.first, step.last);
    double rounded = unresolved ? round_size_between(low, high) : 0;
    level->capacity = rounded > 0 ? rounded : fmin(fmax(low * pow(high / low, share), low), high);
    level->capacity_low = low;
    level->capacity_high = high;
    place_rise(search, step, level);
}

static Level plateau_level(Curve plateau) {
    return (Level){.latency = curve_quantile(plateau, 0.5),
                   .latency_low = curve_quantile(plateau, SPREAD_TAIL),
                   .latency_high = curve_quantile(plateau, 1 - SPREAD_TAIL)};
}

/* Returns the reason why the plateau that starts at point `from` may not be the last one, or NULL. */
static const char *why_not_last(const StepSearch *search, size_t from) {
    const Staircase *stairs = &search->stairs;
    double start_octave = stairs->octave[from] - WINDOW_OCTAVES / 2; /* The window widened the step. */
    size_t last = stairs->count - 1;
    double end = stairs->octave[last];
    if (end - start_octave < LAST_PLATEAU_OCTAVES)
        return "the sweep ends too soon after the last step to show a plateau";
    double start = fmax(end - PLATEAU_OCTAVES, stairs->octave[from]);
    double late_rise = stairs->height[last] - staircase_height(stairs, start);
    if (late_rise > MIN_RISE + STEEP_ERRORS * search->noise || climb(search, from, last) > MAX_PLATEAU_CLIMB)
        return "latency is still rising where the sweep ends";
    return NULL;
}

static bool is_drawn_out(const StepSearch *search, Step step) {
    double octaves = search->stairs.octave[step.to] - search->stairs.octave[step.from];
    return octaves > WIDEST_STEP_OCTAVES && step.to - step.from > 2;
}

/* Appends a level for each plateau. Returns the reason why the last one is uncertain, or NULL. */
static const char *collect_levels(StepSearch *search, Levels *found) {
    size_t from = 0;
    for (size_t i = 0; i < search->step_count; i++) {
        Step step = search->steps[i];
        bool ends = i + 1 < search->step_count || has_ceiling(search, step);
        if (i == 0 && ends && !has_floor(search, step) && !is_drawn_out(search, step)) {
            from = step.to;
            continue;
        }
        Level *level = &found->levels[found->count++];
        *level = plateau_level(points_from_to(search, from, step.from));
        if (climb(search, from, step.from) > MAX_PLATEAU_CLIMB || is_drawn_out(search, step))
            return "latency climbs with no clear step, which may hide a level";
        if (!ends)
            return "latency is still rising where the sweep ends";
        if (found->count == MAX_LEVELS)
            return "the curve has more steps than a memory system has levels";
        place_capacity(search, step, level);
        from = step.to;
    }
    found->levels[found->count++] = plateau_level(points_from_to(search, from, search->stairs.count - 1));
    return why_not_last(search, from);
}

/* For a curve without a step, returns NULL if it is flat and so quiet that a step would have shown. */
static const char *why_not_flat(const StepSearch *search) {
    size_t margin = search->stairs.count / MIN_POINTS / 2; /* The ends of the fit follow single points. */
    if (search->noise > MAX_NOISE_FOR_FLAT)
        return "the curve is too noisy to show a step";
    if (climb(search, margin, search->stairs.count - 1 - margin) > MIN_RISE + STEEP_ERRORS * search->noise)
        return "latency rises, but not in a step between two plateaus";
    return NULL;
}

Levels detect_levels(Curve curve) {
    Levels found = {.detection = NOT_CLEAR, .reason = "the curve has too few points"};
    StepSearch search = {.step_count = 0};
    staircase_fit(&search.stairs, curve);
    if (search.stairs.count < MIN_POINTS)
        return found;
    search.noise = curve_noise(points_from_to(&search, 0, search.stairs.count - 1));
    find_steps(&search);
    join_steps(&search);
    drop_weak_steps(&search);

    const char *reason = collect_levels(&search, &found);
    found.last_reached = !reason;
    if (found.count > 1) {
        found.detection = DETECTED;
        found.reason = reason ? reason : "latency rises in steps between plateaus";
        return found;
    }
    if (!reason)
        reason = why_not_flat(&search);
    found.detection = reason ? NOT_CLEAR : NOT_PRESENT;
    found.reason = reason ? reason : "latency is the same at every footprint";
    return found;
}
