/* Decides whether event times can be believed, by holding them against the host's clock. */
#include "host/run/harness.h"

#include "host/os/process.h"
#include "host/stats/estimate.h"

#include <math.h>

enum {
    SPIN_GROUP = 64,
    SPIN_VALUES = 64, /* As in kernels/harness.cl's spin, like the next. */
    SPIN_STEPS = 2,
    IDLE_SAMPLES = 7,
    CHECK_TRIES = 16, /* A busy host can only make the events look short, so one good try is enough. */
    TRIES_PER_LENGTH = 4,
    SHORT_EVENTS_BEFORE_CHECK = 6,
    COARSE_EVENTS = 16, /* Too many different times to share a large divisor by chance. */
    MIN_REVIEWED_SAMPLES = 6,
};

static const double CHECK_LAUNCH_NS = 3e6, LONGEST_CHECK_NS = 20e6;
/* The share of the host's time, less the round trip, that an event must cover in a check and in any launch.
 */
static const double CHECKED_SHARE = 0.97, USUAL_SHARE = 0.8;
/* A few per cent of a launch. Real timers tick every microsecond or faster. */
static const double COARSEST_TICK_NS = 20e3;
/* What a host that fell asleep during a launch may need to wake, beyond the round trip. */
static const double WAKING_NS = 200e3;
/* Times within this factor are alike; and the share of false samples that a median's interval absorbs. */
static const double ALIKE = 1.1, TOLERATED_SHARE = 0.05;

bool timer_simulated(const Bench *bench) {
    Timer asked = bench->setup.settings->timer;
    return asked != TIMER_HOST &&
           (bench_device(bench)->simulated || (bench_tiny(bench) && asked == TIMER_EVENTS));
}

static void give_up_events(Bench *bench, const char *reason) {
    if (bench->setup.settings->timer == TIMER_EVENTS)
        bench_fail(bench, PROBE_ERROR, "%s; --timer auto would use the host's clock", reason);
    bench->record->timer = TIMER_HOST;
    bench->record->timer_reason = reason;
}

static uint32_t expect_spin(const Launch *launch, size_t item, uint32_t iterations) {
    uint32_t lowest = (uint32_t)item + iterations * SPIN_STEPS * launch->args[1].number;
    return SPIN_VALUES * lowest + SPIN_VALUES * (SPIN_VALUES - 1) / 2;
}

static bool spin(Bench *bench, uint32_t iterations, Timing *timing) {
    Error error;
    RunOutcome outcome =
        bench_ok(bench) ? bench->spin->run(bench, bench->spin, iterations, timing, &error) : COULD_NOT_RUN;
    if (outcome != RAN && bench_ok(bench))
        bench_fail(bench, outcome == RAN_WRONG ? PROBE_WRONG_OUTPUT : PROBE_ERROR, "%s", error.message);
    return outcome == RAN;
}

bool device_responds(Bench *bench) {
    Timing timing;
    Error error;
    bench->device_lost = bench->spin->run(bench, bench->spin, 1, &timing, &error) != RAN;
    return !bench->device_lost;
}

double device_pace(Bench *bench) {
    Timing timing;
    if (timer_simulated(bench) || !bench_ok(bench) || !spin(bench, bench->spin->iterations, &timing))
        return NAN;
    double ns = bench->record->timer == TIMER_HOST ? timing.host_ns - bench->idle_ns : timing.event_ns;
    return ns > 0 ? round(1e9 * bench->spin->work * bench->spin->iterations / ns) : NAN;
}

static const char *what_is_impossible(Timing timing) {
    if (isnan(timing.event_ns))
        return "the driver gave no event times";
    if (timing.event_ns < 0)
        return "an event ended before it started";
    return timing.event_ns > CLOCK_DRIFT * timing.host_ns + TICK_NS
               ? "an event lasted longer than the host waited for it"
               : NULL;
}

static bool falls_short(const Bench *bench, Timing timing, double share) {
    return timing.event_ns < share * (timing.host_ns - bench->idle_ns);
}

/* The spin grows while it fails, so that a fixed delay on the host fades and a wrong scale does not. */
static void timer_check(Bench *bench) {
    bench->short_events = 0;
    if (bench->record->timer == TIMER_HOST || timer_simulated(bench))
        return;
    Timing timing;
    uint32_t iterations = bench->spin->iterations;
    for (int tries = 1; tries <= CHECK_TRIES; tries++) {
        if (!spin(bench, iterations, &timing))
            return;
        if (what_is_impossible(timing)) {
            give_up_events(bench, what_is_impossible(timing));
            return;
        }
        if (!falls_short(bench, timing, CHECKED_SHARE))
            return;
        if (tries % TRIES_PER_LENGTH == 0 && timing.host_ns < LONGEST_CHECK_NS &&
            2 * iterations <= MAX_PASSES)
            iterations *= 2;
    }
    give_up_events(bench, "event times fell short of the host's clock");
}

static double common_divisor(double a, double b) {
    return b >= 1 ? common_divisor(b, fmod(a, b)) : a;
}

/* Whether this and the last events all lie on a coarse grid. */
static bool is_coarse(Bench *bench, double event_ns) {
    if (event_ns == bench->last_event_ns || timer_simulated(bench))
        return false;
    double tick_ns = common_divisor(event_ns, bench->common_tick_ns);
    bench->coarse_events = tick_ns >= COARSEST_TICK_NS ? bench->coarse_events + 1 : 0;
    bench->common_tick_ns = tick_ns >= COARSEST_TICK_NS ? tick_ns : event_ns;
    bench->last_event_ns = event_ns;
    return bench->coarse_events >= COARSE_EVENTS;
}

void timer_observe(Bench *bench, Timing timing, bool is_sample) {
    bench->idle_ns =
        fmin(bench->idle_ns, timing.host_ns); /* A busy host may have stretched the round trip. */
    if (bench->record->timer == TIMER_HOST)
        return;
    if (is_sample && timing.event_ns == 0)
        give_up_events(bench, "an event took no time");
    else if (what_is_impossible(timing) && !(timer_simulated(bench) && timing.event_ns >= 0))
        give_up_events(bench, what_is_impossible(timing));
    else if (is_coarse(bench, timing.event_ns))
        give_up_events(bench, "event times are too coarse");
    else if (timing.host_ns > 4 * bench->idle_ns) /* A shorter launch says nothing either way. */
        bench->short_events = falls_short(bench, timing, USUAL_SHARE) ? bench->short_events + 1 : 0;
    if (bench->short_events >= SHORT_EVENTS_BEFORE_CHECK)
        timer_check(bench);
}

static void measure_round_trip(Bench *bench) {
    Timing timing;
    for (int i = 0; i < IDLE_SAMPLES && spin(bench, 0, &timing); i++)
        bench->idle_ns = fmin(bench->idle_ns, timing.host_ns);
}

/* Counts the samples whose event is clearly shorter than the host ever saw this launch take. A busy host
 * proves nothing, so only a trial with steady host times has any. */
static size_t false_samples(Bench *bench, const Measurement *measurement) {
    size_t count = measurement->host_ns.count, found = 0;
    const double *host = measurement->host_ns.values, *event = measurement->event_ns.values;
    if (measurement->wall_time || count < MIN_REVIEWED_SAMPLES)
        return 0;
    double quickest_ns = INFINITY, delay_ns = bench->idle_ns + fmax(WAKING_NS, 4 * bench->idle_ns);
    for (size_t i = 0; i < count; i++) {
        quickest_ns = fmin(quickest_ns, host[i]);
        delay_ns = fmin(delay_ns, host[i] - event[i]);
    }
    if (estimate_median(arena_copy(bench->arena, host, count, sizeof *host), count).high >
        ALIKE * quickest_ns)
        return 0;
    for (size_t i = 0; i < count; i++)
        found += ALIKE * event[i] + bench->idle_ns + TICK_NS < quickest_ns - delay_ns;
    return found;
}

/* The spin cannot show a fault that hits only some launches, or only some kernels. */
static void review_samples(Bench *bench, Measurements batch) {
    size_t all = 0, found = 0;
    bool whole_point = false;
    FOR_EACH (Measurement, measurement, batch) {
        size_t here = false_samples(bench, measurement);
        whole_point |= 2 * here > measurement->host_ns.count;
        found += here;
        all += measurement->host_ns.count;
    }
    if (whole_point || (found > 1 && (double)found > TOLERATED_SHARE * (double)all))
        give_up_events(bench, "some event times fell short of the host's clock");
}

void timer_review(Bench *bench, Measurements batch) {
    Timing timing;
    if (timer_simulated(bench) || !spin(bench, 1, &timing))
        return;
    timer_check(bench);
    if (bench->record->timer == TIMER_EVENTS)
        review_samples(bench, batch);
    if (bench->record->timer == TIMER_HOST)
        measure_round_trip(bench);
}

/* Doubles the spin until it is long enough to compare clocks by, and keeps it up until the device is warm. */
static void warm_up(Bench *bench) {
    Measurement *measurement = bench->spin;
    double end_ns = monotonic_ns() + bench->rule.warm_up_ns,
           enough_ns = fmax(CHECK_LAUNCH_NS, 20 * bench->idle_ns);
    Timing timing;
    for (int long_ones = 0;
         (long_ones < 2 || monotonic_ns() < end_ns) && spin(bench, measurement->iterations, &timing);) {
        bool can_grow =
            timing.host_ns < enough_ns && 2 * measurement->iterations <= measurement->max_iterations;
        measurement->iterations *= can_grow ? 2 : 1;
        long_ones = can_grow ? 0 : long_ones + 1;
    }
}

bool prove_device(Bench *bench) {
    size_t group_size = bench_group_size(bench, SPIN_GROUP);
    Launch launch = {.kernel = "spin",
                     .args = {arg_uint(1), arg_uint(3)},
                     .groups = bench_groups(bench, group_size),
                     .group_size = group_size,
                     .work = SPIN_VALUES * SPIN_STEPS,
                     .expect = expect_spin};
    Error error;
    bench->spin = launch_measurement(bench, "harness", &launch, &error);
    if (!bench->spin) {
        bench_fail(bench, PROBE_ERROR, "%s", error.message);
        return false;
    }
    Timing timing;
    return spin(bench, 1, &timing);
}

void timer_start(Bench *bench) {
    if (bench->spin)
        return;
    if (bench->setup.settings->timer == TIMER_HOST) {
        bench->record->timer = TIMER_HOST;
        bench->record->timer_reason = "it was asked for";
    }
    if (!prove_device(bench) || timer_simulated(bench))
        return;
    bench->idle_ns = INFINITY;
    bench->spin->iterations = 1;
    bench->spin->max_iterations = MAX_PASSES;
    measure_round_trip(bench);
    warm_up(bench);
    timer_check(bench);
}
