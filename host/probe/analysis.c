/* The calls that a probe's analysis makes. */
#include "host/probe/analysis.h"

#include "host/base/text.h"
#include "host/probe/disturbance.h"
#include "host/probe/throttling.h"
#include "host/report/migration.h"
#include "host/report/units.h"

#include <assert.h>
#include <math.h>

static const double WIDEST_SPREAD = 0.3;

Series *analysis_series(const Analysis *analysis, const char *series) {
    return probe_series(analysis->record, series);
}

Point *analysis_point(const Analysis *analysis, const char *series, double x) {
    return series_point(analysis_series(analysis, series), x);
}

Point *analysis_case(const Analysis *analysis, const char *series, const char *label) {
    return series_case(analysis_series(analysis, series), id_of_released_label(analysis->arena, label));
}

Estimate case_estimate(const Analysis *analysis, const char *series, const char *label) {
    return point_estimate(analysis_case(analysis, series, label));
}

void predict_case(const Analysis *analysis, const char *series, const char *label, double predicted) {
    Point *point = analysis_case(analysis, series, label);
    if (point)
        point->predicted = predicted;
}

PointList analysis_points(const Analysis *analysis, const char *series) {
    const Series *named = analysis_series(analysis, series);
    return named ? named->points : (PointList){0};
}

const Point *largest_point(const Analysis *analysis, const char *series, double max) {
    const Point *largest = NULL;
    FOR_EACH (Point, point, analysis_points(analysis, series))
        if (estimate_known(point_estimate(point)) && point->x <= max && (!largest || point->x > largest->x))
            largest = point;
    return largest;
}

/* No CPU that runs OpenCL is this slow, but llvmpipe says 300 MHz on every one. */
static const double SLOWEST_CPU_HZ = 400e6;

double analysis_clock_hz(const Analysis *analysis) {
    const Device *device = &analysis->report->device;
    bool made_up = device->class == CLASS_CPU && device->clock_hz < SLOWEST_CPU_HZ &&
                   !text_equal(device->clock_source, "user");
    return made_up ? NAN : device->clock_hz;
}

Estimate in_cycles(const Analysis *analysis, Estimate nanoseconds) {
    return estimate_scaled(nanoseconds, analysis_clock_hz(analysis) / 1e9);
}

static Finding *declared(const Analysis *analysis, const char *id) {
    Finding *finding = report_finding(analysis->report, id);
    assert(finding && "a probe must declare its findings");
    return finding;
}

static void set_state(const Analysis *analysis, const char *id, FindingState state, Estimate estimate,
                      const char *reason) {
    Finding *finding = declared(analysis, id);
    finding->state = state;
    finding->value = estimate.value;
    finding->low = estimate.low;
    finding->high = estimate.high;
    finding->run_to_run = NAN;
    finding->reason = arena_text(analysis->arena, reason);
}

/* Whatever takes turns with a probe also empties its caches, which then look smaller than they are. */
static bool is_shared_capacity(const Analysis *analysis, const Finding *finding) {
    return analysis->record->disturbed && text_equal(finding->unit, "B") && !finding->discrete &&
           disturbance_of(analysis->record).doubt > 1 + WIDEST_SPREAD;
}

void set_finding(const Analysis *analysis, const char *id, Estimate estimate, const char *reason) {
    const char *unit = declared(analysis, id)->unit;
    estimate = allow_for_disturbance(analysis->record, estimate, unit);
    if (!estimate_known(estimate))
        set_undetermined(analysis, id,
                         text_equal(unit, "cycles") && isnan(analysis_clock_hz(analysis))
                             ? "the device's clock is unknown; give it with --clock"
                             : "a point that it needs was not measured");
    else if (!declared(analysis, id)->discrete && slow_spell_doubt(analysis))
        set_undetermined(analysis, id, slow_spell_doubt(analysis));
    else if (is_shared_capacity(analysis, declared(analysis, id)))
        set_undetermined(analysis, id, "in this disturbed run, other work may have taken part of it");
    else if (estimate_spread(estimate) > WIDEST_SPREAD && !text_equal(unit, "B"))
        set_undetermined(analysis, id,
                         arena_format(analysis->arena, "too noisy%s: anywhere from %s to %s",
                                      analysis->record->disturbed ? " in this disturbed run" : "",
                                      format_quantity(analysis->arena, estimate.low, unit),
                                      format_quantity(analysis->arena, estimate.high, unit)));
    else
        set_state(analysis, id, MEASURED, estimate, reason);
    allow_for_run_to_run(&analysis->report->device, declared(analysis, id));
}

void set_absent(const Analysis *analysis, const char *id, const char *reason) {
    set_state(analysis, id, ABSENT, estimate_unknown(), reason);
}

void set_undetermined(const Analysis *analysis, const char *id, const char *reason) {
    set_state(analysis, id, UNDETERMINED, estimate_unknown(), reason);
}

void set_detected(const Analysis *analysis, const char *id, Detection detection, double value,
                  const char *reason) {
    if (detection == DETECTED)
        set_finding(analysis, id, estimate_exact(value), reason);
    else
        set_state(analysis, id, detection == NOT_PRESENT ? ABSENT : UNDETERMINED, estimate_unknown(), reason);
}

Estimate finding_estimate(const Analysis *analysis, const char *id) {
    const Finding *finding = report_finding(analysis->report, id);
    return finding && finding->state == MEASURED ? (Estimate){finding->value, finding->low, finding->high}
                                                 : estimate_unknown();
}

double finding_or(const Analysis *analysis, const char *id, double otherwise) {
    double value = finding_estimate(analysis, id).value;
    return isfinite(value) ? value : otherwise;
}

bool finding_absent(const Analysis *analysis, const char *id) {
    const Finding *finding = report_finding(analysis->report, id);
    return finding && finding->state == ABSENT;
}

void mark_series(const Analysis *analysis, const char *series, double x, const char *label) {
    Series *marked = analysis_series(analysis, series);
    if (!marked || !isfinite(x))
        return;
    Mark *mark = LIST_ADD(analysis->arena, marked->marks, ARENA_NEW(analysis->arena, Mark));
    *mark = (Mark){.x = x, .label = arena_text(analysis->arena, label)};
}

static void add_remark(Arena *arena, Remarks *remarks, const char *about, const char *format,
                       va_list arguments) {
    Remark *remark = LIST_ADD(arena, *remarks, ARENA_NEW(arena, Remark));
    *remark = (Remark){.about = about, .text = arena_vformat(arena, format, arguments)};
}

void advise(const Analysis *analysis, const char *finding, const char *format, ...) {
    if (!estimate_known(finding_estimate(analysis, finding)))
        return;
    va_list arguments;
    va_start(arguments, format);
    add_remark(analysis->arena, &analysis->report->advice, finding, format, arguments);
    va_end(arguments);
}

void add_notice(const Analysis *analysis, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_remark(analysis->arena, &analysis->report->notices, analysis->record->id, format, arguments);
    va_end(arguments);
}
