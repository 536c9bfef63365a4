/* From stored samples to findings and verdicts. A live run and a replay both come through here.
 *
 * A probe's analysis sees only the report, which may be partial, hand-edited or made with any --set: every
 * look-up may give NULL or an unknown estimate, and every function here accepts those. */
#pragma once

#include "host/probe/descriptor.h"

/* What a probe's infer, predict and judge functions are given. */
struct Analysis {
    Report *report;
    ProbeRecord *record;
    Arena *arena;
};

/* The probe's own series and points. */
Series *analysis_series(const Analysis *analysis, const char *series);
Point *analysis_point(const Analysis *analysis, const char *series, double x);
Point *analysis_case(const Analysis *analysis, const char *series, const char *label);
Estimate case_estimate(const Analysis *analysis, const char *series, const char *label);
void predict_case(const Analysis *analysis, const char *series, const char *label, double predicted);
/* The points of a series, to loop over; empty if there is no such series. */
PointList analysis_points(const Analysis *analysis, const char *series);
/* The measured point with the largest x up to `max`. */
const Point *largest_point(const Analysis *analysis, const char *series, double max);

/* NAN if the driver gave none, or one that cannot be true. */
double analysis_clock_hz(const Analysis *analysis);
/* Time x the device's clock; unknown if the clock is. */
Estimate in_cycles(const Analysis *analysis, Estimate nanoseconds);

/* Settle one of the probe's declared findings, by its full id. One that is left alone is undetermined.
 * `found` leaves it undetermined too when the estimate is unknown or, unless it is a capacity in bytes (whose
 * interval is a step's width), when noise has made it wider than 30% each way. `reason` may be NULL. */
void set_finding(const Analysis *analysis, const char *id, Estimate estimate, const char *reason);
void set_absent(const Analysis *analysis, const char *id, const char *reason);
void set_undetermined(const Analysis *analysis, const char *id, const char *reason);
void set_detected(const Analysis *analysis, const char *id, Detection detection, double value,
                  const char *reason);

/* Any probe's finding: all are settled before any predict or judge function runs. */
Estimate finding_estimate(const Analysis *analysis, const char *id); /* Unknown unless measured. */
double finding_or(const Analysis *analysis, const char *id, double otherwise);
bool finding_absent(const Analysis *analysis, const char *id);

void mark_series(const Analysis *analysis, const char *series, double x, const char *label);
/* A line of advice for programmers, dropped unless the finding that it follows from is measured. */
void advise(const Analysis *analysis, const char *finding, const char *format, ...) PRINTF_LIKE(3);
/* A warning for the reader. */
void add_notice(const Analysis *analysis, const char *format, ...) PRINTF_LIKE(2);
