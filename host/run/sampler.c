/* Calibrates a batch of trials, then samples them in rounds, each round in a new order. */
#include "host/run/harness.h"

#include "host/base/text.h"
#include "host/os/process.h"
#include "host/report/units.h"
#include "host/stats/estimate.h"

#include <math.h>

/* How far one step of calibration may lengthen a launch, whatever the last one seemed to take. */
static const double FASTEST_GROWTH = 16;
/* On the host's clock a launch must dwarf the round trip, within this many nanoseconds. */
static const double ROUND_TRIPS_PER_LAUNCH = 20, LONGEST_LAUNCH_NS = 20e6;
/* Per unit and second: 1024 operations or bytes a cycle at 4 GHz, over twice what any unit does. */
static const double HIGHEST_RATE_PER_UNIT = 4096e9;
/* No core does over 256 a cycle. Where the driver gives no count, no device has had this many units. */
static const double HIGHEST_RATE_PER_CORE = 1024e9, MAX_UNITS = 1024;

enum { PEAK_LAUNCH_FACTOR = 5, SEARCH_SAMPLES = 4, EMPTY_SAMPLES = 3, EMPTY_SAMPLES_FOR_MEDIAN = 6 };

static bool is_lost(const Measurement *measurement) {
    return measurement->point->reason != NULL;
}

/* Runs a trial once and deals with the outcome. False if there is no time to use. */
static bool attempt(Bench *bench, Measurement *measurement, uint32_t iterations, bool is_sample,
                    Timing *timing) {
    if (!bench_ok(bench) || is_lost(measurement))
        return false;
    Error error;
    RunOutcome outcome = measurement->run(bench, measurement, iterations, timing, &error);
    if (outcome == RAN && !measurement->wall_time)
        timer_observe(bench, *timing, is_sample);
    else if (outcome == RAN_WRONG)
        bench_fail(bench, PROBE_WRONG_OUTPUT, "%s", error.message);
    else if (outcome == COULD_NOT_RUN && !device_responds(bench))
        bench_fail(bench, PROBE_ERROR, "%s, and the device no longer responds", error.message);
    if (outcome != RAN)
        measurement->point->reason = text_cleaned(bench->arena, error.message);
    return outcome == RAN && bench_ok(bench);
}

static double target_ns(const Bench *bench, const Measurement *measurement) {
    double target = bench->rule.launch_ns * (measurement->series->role == ROLE_PEAK ? PEAK_LAUNCH_FACTOR : 1);
    if (bench->record->timer == TIMER_HOST)
        target = fmax(target, fmin(ROUND_TRIPS_PER_LAUNCH * bench->idle_ns, LONGEST_LAUNCH_NS));
    return target;
}

/* The host's time is given without the round trip. A launch that seems long enough is repeated, because a
 * delay would otherwise end the calibration early. */
static Timing time_for_calibration(Bench *bench, Measurement *measurement, double enough_ns) {
    Timing timing, shortest = {INFINITY, INFINITY};
    for (int tries = 0; tries < 2 && shortest.host_ns >= enough_ns; tries++)
        if (attempt(bench, measurement, measurement->iterations, false, &timing) &&
            timing.host_ns - bench->idle_ns < shortest.host_ns)
            shortest = (Timing){fmax(timing.host_ns - bench->idle_ns, 1), timing.event_ns};
    return shortest;
}

/* By the host's clock, so that false event times cannot lead to a launch that trips a watchdog. */
static void calibrate(Bench *bench, Measurement *measurement) {
    double target = target_ns(bench, measurement), enough = 0.6 * target;
    Timing first = time_for_calibration(bench, measurement, enough), last = first;
    while (last.host_ns < enough && measurement->iterations < measurement->max_iterations) {
        double wanted = ceil(measurement->iterations * fmin(target / last.host_ns, FASTEST_GROWTH));
        measurement->iterations = (uint32_t)fmin(wanted, measurement->max_iterations);
        last = time_for_calibration(bench, measurement, enough);
    }
    bool stayed_short = last.host_ns < target / 20 && last.event_ns < 2 * first.event_ns;
    if (stayed_short && measurement->iterations / measurement->min_iterations >= 1000 &&
        bench->record->timer == TIMER_EVENTS)
        bench_fail(bench, PROBE_WRONG_OUTPUT, "in series %s, time does not grow with the work",
                   measurement->series->id);
}

/* The cold caches of the first launch add to its set-up, so there are always two. Tiny launches are mostly
 * set-up, whose noise would outweigh that of many samples unless it too is timed more often. */
static size_t empty_launch_count(const Bench *bench) {
    size_t samples = bench->rule.min_samples;
    if (bench_tiny(bench) && samples / 2 >= EMPTY_SAMPLES_FOR_MEDIAN)
        return samples / 2;
    return samples > EMPTY_SAMPLES ? EMPTY_SAMPLES : 2;
}

/* Delays only add time, so of a few the shortest is nearest the truth. Of many it is merely the luckiest. */
static double typical_empty_ns(Numbers times) {
    if (times.count >= EMPTY_SAMPLES_FOR_MEDIAN)
        return estimate_median(times.values, times.count).value;
    double shortest = NAN;
    for (size_t i = 0; i < times.count; i++)
        shortest = fmin(shortest, times.values[i]);
    return shortest;
}

/* Times a launch's set-up, so that it can be taken off. */
static void measure_empty_launch(Bench *bench, Measurement *measurement) {
    Numbers host_ns = {0}, event_ns = {0};
    Timing timing;
    while (host_ns.count < empty_launch_count(bench) && attempt(bench, measurement, 0, false, &timing)) {
        numbers_add(bench->arena, &host_ns, timing.host_ns);
        if (!isnan(timing.event_ns))
            numbers_add(bench->arena, &event_ns, timing.event_ns);
    }
    measurement->empty = (Timing){typical_empty_ns(host_ns), typical_empty_ns(event_ns)};
}

static void prepare_measurement(Bench *bench, Measurement *measurement) {
    Timing first;
    measurement->empty = (Timing){NAN, NAN};
    if (bench_tiny(bench)) {
        if (!measurement->wall_time && measurement->series->metric != METRIC_COUNT)
            measure_empty_launch(bench, measurement);
    } else if (measurement->min_iterations < measurement->max_iterations) {
        calibrate(bench, measurement);
    } else {
        attempt(bench, measurement, measurement->iterations, false, &first);
    }
    if (!bench_tiny(bench) && measurement->launch && measurement->launch->long_setup)
        measure_empty_launch(bench, measurement);
}

static void take_sample(Bench *bench, Measurement *measurement) {
    Timing timing;
    if (!attempt(bench, measurement, measurement->iterations, true, &timing))
        return;
    numbers_add(bench->arena, &measurement->host_ns, round(timing.host_ns));
    numbers_add(bench->arena, &measurement->event_ns, timing.event_ns);
    if (measurement->series->metric == METRIC_COUNT)
        numbers_add(bench->arena, &measurement->point->counts, measurement->count);
}

static void publish(const Bench *bench, Measurement *measurement) {
    Point *point = measurement->point;
    bool by_host = measurement->wall_time || bench->record->timer == TIMER_HOST;
    point->iterations = measurement->iterations;
    point->work = measurement->work * measurement->iterations;
    point->samples_ns = is_lost(measurement) ? (Numbers){0}
                        : by_host            ? measurement->host_ns
                                             : measurement->event_ns;
    point->overhead_ns = round(by_host ? measurement->empty.host_ns : measurement->empty.event_ns);
    if (by_host && !measurement->wall_time && isnan(point->overhead_ns))
        point->overhead_ns = round(bench->idle_ns);
    if (is_lost(measurement))
        point->counts = (Numbers){0};
}

/* Judged by the figure that is reported: a slowdown also carries its baseline's noise. */
static bool is_tight(const Bench *bench, const Measurement *measurement) {
    const Point *baseline = baseline_point(bench->record, measurement->series);
    bool divided = baseline && baseline != measurement->point;
    Estimate estimate = divided ? cost_ratio(measurement->point, baseline) : point_cost(measurement->point);
    return measurement->series->metric == METRIC_COUNT ||
           estimate_spread(estimate) <= bench->rule.tight_spread;
}

/* Why the trial needs no more samples, or NULL. */
static const char *reason_to_stop(const Bench *bench, const Measurement *measurement, bool out_of_time) {
    const SamplingRule *rule = &bench->rule;
    size_t taken = measurement->host_ns.count;
    if (measurement->series->role == ROLE_SEARCH && taken >= SEARCH_SAMPLES)
        return "fixed";
    if (taken < rule->min_samples)
        return NULL;
    if (rule->min_samples == rule->max_samples)
        return "fixed";
    return is_tight(bench, measurement) ? "tight"
           : taken >= rule->max_samples ? "limit"
           : out_of_time                ? "budget"
                                        : NULL;
}

/* A baseline is sampled for as long as any point that is divided by it. */
static bool is_needed_as_baseline(const Bench *bench, const Measurement *measurement, Measurements batch) {
    if (measurement->point != measurement->series->points.items[0])
        return false;
    FOR_EACH (Measurement, other, batch)
        if (!other->point->stop && !is_lost(other) &&
            baseline_point(bench->record, other->series) == measurement->point)
            return true;
    return false;
}

/* Lists the trials of the next round in `chosen`, and returns their number. */
static size_t choose_round(Bench *bench, Measurements batch, bool out_of_time, uint32_t *chosen) {
    FOR_EACH (Measurement, measurement, batch)
        publish(bench, measurement);
    FOR_EACH (Measurement, measurement, batch)
        if (!measurement->point->stop && !is_lost(measurement))
            measurement->point->stop = reason_to_stop(bench, measurement, out_of_time);
    size_t count = 0;
    for (uint32_t i = 0; i < batch.count; i++)
        if (!is_lost(batch.items[i]) &&
            (!batch.items[i]->point->stop || is_needed_as_baseline(bench, batch.items[i], batch)))
            chosen[count++] = i;
    random_shuffle(&bench->order, chosen, count);
    return count;
}

static double highest_rate(const Bench *bench) {
    const Device *device = bench_device(bench);
    return (device->class == CLASS_CPU ? HIGHEST_RATE_PER_CORE : HIGHEST_RATE_PER_UNIT) *
           (bench->units_known ? device->compute_units : MAX_UNITS);
}

static void refuse_impossible_rate(Bench *bench, const Measurement *measurement) {
    double rate = 1e9 / point_cost(measurement->point).value;
    if (measurement->series->metric == METRIC_RATE && !timer_simulated(bench) && rate > highest_rate(bench))
        bench_fail(bench, PROBE_WRONG_OUTPUT, "series %s shows %s, which this device cannot reach",
                   measurement->series->id, format_quantity(bench->arena, rate, measurement->series->y.unit));
}

/* A GPU's event times do not care what else the host is doing. */
static bool depends_on_host(const Bench *bench, Measurements batch) {
    bool depends = bench_device(bench)->class == CLASS_CPU || bench->record->timer == TIMER_HOST;
    FOR_EACH (Measurement, measurement, batch)
        depends |= measurement->wall_time;
    return depends && !bench_device(bench)->simulated && !timer_simulated(bench);
}

static void record_contention(Bench *bench, CoreTimes start) {
    core_times_add(&bench->cores, start);
    Contention contention = contention_in(bench->cores);
    if (isnan(contention.others))
        return;
    bench_fact(bench, FACT_OTHERS_SHARE, round(100 * contention.others) / 100);
    bench_fact(bench, FACT_WAITING_SHARE, round(100 * contention.waiting) / 100);
}

static bool has_peak(Measurements batch) {
    FOR_EACH (Measurement, measurement, batch)
        if (measurement->series->role == ROLE_PEAK)
            return true;
    return false;
}

static double note_pace(Bench *bench) {
    double pace = device_pace(bench);
    if (!isnan(pace)) {
        numbers_add(bench->arena, &bench->paces, pace);
        bench_fact(bench, FACT_REFERENCE_THROUGHPUT,
                   estimate_median(bench->paces.values, bench->paces.count).value);
    }
    return pace;
}

/* One slow launch may have been interrupted, so the quicker of the two counts. */
static void record_pace(Bench *bench, Measurements batch, double pace_before) {
    double pace = fmax(pace_before, note_pace(bench));
    FOR_EACH (Measurement, measurement, batch)
        if (measurement->series->role == ROLE_PEAK && !isnan(pace))
            fact_set(bench->arena, &measurement->point->facts, FACT_REFERENCE_THROUGHPUT, pace);
}

void sample_measurements(Bench *bench, Measurements batch) {
    CoreTimes cores = core_times(); /* From before the warm-up, so that even a short probe spans enough. */
    timer_start(bench);
    FOR_EACH (Measurement, measurement, batch) {
        LIST_ADD(bench->arena, bench->sampled, measurement);
        prepare_measurement(bench, measurement);
    }
    double pace_before = has_peak(batch) ? note_pace(bench) : NAN;
    /* A probe with several batches gets a shrinking share for each, so the last is not left without. */
    double start_ns = monotonic_ns(), budget_ns = bench->rule.budget_ns;
    uint32_t *chosen = ARENA_ARRAY(bench->arena, uint32_t, batch.count);
    for (size_t count = choose_round(bench, batch, false, chosen); count > 0 && bench_ok(bench);
         count = choose_round(bench, batch, monotonic_ns() - start_ns > budget_ns, chosen)) {
        for (size_t i = 0; i < count; i++)
            take_sample(bench, batch.items[chosen[i]]);
        bench->progress += (1 - bench->progress) / (double)bench->rule.max_samples;
    }
    bench->rule.budget_ns = fmax(budget_ns - (monotonic_ns() - start_ns), budget_ns / 3);

    timer_review(bench, batch);
    record_pace(bench, batch, pace_before);
    if (depends_on_host(bench, batch))
        record_contention(bench, cores);
    FOR_EACH (Measurement, measurement, bench->sampled) {
        publish(bench, measurement);
        refuse_impossible_rate(bench, measurement);
    }
}
