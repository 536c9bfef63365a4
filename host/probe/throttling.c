#include "host/probe/throttling.h"

#include <math.h>

/* More than lies between a card's base and boost clocks under a changing load. */
static const double MIN_SLOWDOWN = 1.4;

/* The median over the probes, and of two middle ones the quicker. NAN if none recorded its pace. */
static double usual_pace(const Report *report) {
    Arena *arena = arena_new();
    Numbers paces = {0};
    FOR_EACH (ProbeRecord, record, report->probes)
        if (record->status == PROBE_OK && fact_get(record->facts, FACT_REFERENCE_THROUGHPUT) > 0)
            numbers_add(arena, &paces, fact_get(record->facts, FACT_REFERENCE_THROUGHPUT));
    estimate_median(paces.values, paces.count); /* Sorts them. */
    double pace = paces.count ? paces.values[paces.count / 2] : NAN;
    arena_free(arena);
    return pace;
}

/* Only a CPU's counts: a GPU may rightly lower its clock during a probe that gives it little to do. */
static double slowdown_throughout(const Analysis *analysis) {
    if (analysis->report->device.class != CLASS_CPU)
        return 1;
    double slowdown =
        usual_pace(analysis->report) / fact_get(analysis->record->facts, FACT_REFERENCE_THROUGHPUT);
    return slowdown >= MIN_SLOWDOWN && isfinite(slowdown) ? slowdown : 1;
}

const char *slow_spell_doubt(const Analysis *analysis) {
    return slowdown_throughout(analysis) > 1
               ? "the device ran much slower during this probe than during the rest of this disturbed run"
               : NULL;
}

void allow_for_slow_spells(const Analysis *analysis) {
    ProbeRecord *record = analysis->record;
    double usual = usual_pace(analysis->report), worst = slowdown_throughout(analysis);
    FOR_EACH (Series, series, record->series)
        FOR_EACH (Point, point, series->points) {
            double slowdown = usual / fact_get(point->facts, FACT_REFERENCE_THROUGHPUT);
            /* Kernels suffer unequally: where the pace fell by 1.5, the FP32 peak has fallen by 1.9. */
            double highest = point->high * slowdown * slowdown;
            if (series->metric == METRIC_RATE && slowdown >= MIN_SLOWDOWN && isfinite(highest)) {
                point->high = highest;
                worst = fmax(worst, slowdown);
            }
        }
    if (worst == 1 || record->status != PROBE_OK)
        return;
    record->disturbed = analysis->report->run.disturbed = true;
    add_notice(analysis,
               "The run was disturbed during %s: for a while the device ran %.1f times slower than usual. "
               "Figures from then are withheld.",
               record->id, worst);
}
