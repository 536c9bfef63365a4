#include "host/probe/disturbance.h"

#include "host/base/text.h"

#include <math.h>
#include <string.h>

/* Fewer samples give no interval from their order, and no halves to compare. */
enum { MIN_SAMPLES = 6 };

/* Each is several times what a quiet machine shows. They apply to the probe's typical point, so one point
 * that is unsteady by nature, such as that at a cache's edge, does not count. */
static const double MAX_CONTENTION = 0.15, MAX_DRIFT = 1.15, MAX_SPREAD = 0.15;
/* A shorter sample is mostly the waking of a thread, which scatters on any machine. */
static const double SHORTEST_TELLING_NS = 100e3;
/* About twice the usual deviation between runs on a shared CPU; `scripts/benchmark steadiness` shows how
 * often the intervals then hold. Nothing is known of GPUs, so they get none. */
static const double CPU_TIMES_VARY = 1.2, CPU_RATIOS_VARY = 1.08;
/* Keeps the doubt finite. */
static const double LARGEST_SHARE = 0.9;

static const char CONTENTION[] = "other processes took the cores",
                  DRIFT[] = "the device's speed drifted between rounds, as it does when it throttles",
                  SCATTER[] = "the times scattered widely, as they do on a busy device";

static Estimate median_of(Arena *arena, const double *samples, size_t count) {
    return estimate_median(arena_copy(arena, samples, count, sizeof *samples), count);
}

static double spread_of(Arena *arena, Numbers samples) {
    return estimate_spread(median_of(arena, samples.values, samples.count));
}

/* The later half of the samples over the earlier. */
static double drift_of(Arena *arena, Numbers samples) {
    size_t half = samples.count / 2;
    return median_of(arena, samples.values + samples.count - half, half).value /
           median_of(arena, samples.values, half).value;
}

/* The median over the probe's timed points; NAN if none has enough samples. */
static double typical(const ProbeRecord *record, double (*measure)(Arena *arena, Numbers samples)) {
    Arena *arena = arena_new();
    Numbers values = {0};
    FOR_EACH (Series, series, record->series)
        FOR_EACH (Point, point, series->points) {
            bool counts = series->metric != METRIC_COUNT && point->samples_ns.count >= MIN_SAMPLES &&
                          median_of(arena, point->samples_ns.values, point->samples_ns.count).value >=
                              SHORTEST_TELLING_NS;
            double value = counts ? measure(arena, point->samples_ns) : NAN;
            if (isfinite(value))
                numbers_add(arena, &values, value);
        }
    double median = estimate_median(values.values, values.count).value;
    arena_free(arena);
    return median;
}

Disturbance disturbance_of(const ProbeRecord *record) {
    double others = fact_get(record->facts, FACT_OTHERS_SHARE),
           waiting = fact_get(record->facts, FACT_WAITING_SHARE);
    double drift = exp(fabs(log(typical(record, drift_of)))), spread = typical(record, spread_of);
    const struct {
        bool present;
        Disturbance disturbance;
    } signs[] = {
        {others > MAX_CONTENTION && waiting > MAX_CONTENTION,
         {1 / (1 - fmin(fmin(others, waiting), LARGEST_SHARE)), CONTENTION}},
        {drift > MAX_DRIFT, {drift, DRIFT}},
        {spread > MAX_SPREAD, {1 + spread, SCATTER}},
    };
    Disturbance worst = {1, NULL};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (signs[i].present)
            worst = (Disturbance){fmax(worst.doubt, signs[i].disturbance.doubt),
                                  worst.cause ? worst.cause : signs[i].disturbance.cause};
    return worst;
}

/* Whether a figure in this unit changes with the device's speed. */
static bool depends_on_time(const char *unit) {
    const char *divisor = unit ? strrchr(unit, '/') : NULL;
    return text_equal(divisor, "/s") || text_equal(unit, "ns") || text_mentions(unit, "cycle");
}

Estimate allow_for_disturbance(const ProbeRecord *record, Estimate estimate, const char *unit) {
    if (!record->disturbed || !depends_on_time(unit) || !estimate_known(estimate))
        return estimate;
    double doubt = disturbance_of(record).doubt;
    return (Estimate){estimate.value, fmin(estimate.low, estimate.value / doubt),
                      fmax(estimate.high, estimate.value * doubt)};
}

void allow_for_run_to_run(const Device *device, Finding *finding) {
    bool timed = depends_on_time(finding->unit);
    bool varies = timed || text_equal(finding->unit, "ratio");
    if (device->class != CLASS_CPU || !varies || !(finding->low > 0))
        return;
    double factor = timed ? CPU_TIMES_VARY : CPU_RATIOS_VARY;
    Estimate widened = estimate_product((Estimate){finding->value, finding->low, finding->high},
                                        (Estimate){1, 1 / factor, factor});
    finding->low = widened.low;
    finding->high = widened.high;
    finding->run_to_run = factor;
}

static void add_notice_of(Report *report, const char *cause) {
    Arena *arena = report->arena;
    const char *first = NULL, *names = NULL;
    FOR_EACH (ProbeRecord, record, report->probes)
        if (record->disturbed && disturbance_of(record).cause == cause) {
            names = first ? arena_format(arena, "%s, %s", names, record->id) : record->id;
            first = first ? first : record->id;
        }
    if (!first)
        return;
    Remark *notice = LIST_ADD(arena, report->notices, ARENA_NEW(arena, Remark));
    *notice = (Remark){.about = first,
                       .text = arena_format(arena,
                                            "The run was disturbed during %s: %s. Rates and times from there "
                                            "have wider intervals, or are withheld.",
                                            names, cause)};
}

void mark_disturbance(Report *report) {
    report->run.disturbed = false;
    FOR_EACH (ProbeRecord, record, report->probes) {
        record->disturbed = record->status == PROBE_OK && disturbance_of(record).cause != NULL;
        report->run.disturbed |= record->disturbed;
    }
    add_notice_of(report, CONTENTION);
    add_notice_of(report, DRIFT);
    add_notice_of(report, SCATTER);
}
