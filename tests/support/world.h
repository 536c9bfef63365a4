/* A world plants the answers: a probe's real measure function plans its points for a large GPU, a formula
 * stands in for the device, and the real analysis reads the result after a trip through JSON. No kernel runs.
 */
#pragma once

#include "bench/registry.h"
#include "host/analysis/analyze.h"
#include "host/run/harness.h"
#include "tests/support/unit.h"

/* One point, as the formula sees it. `launch` is NULL for other kinds of measurement. */
typedef struct {
    const Series *series;
    const Point *point;
    const Launch *launch;
    const void *context;      /* World.context */
    const Sequence *sequence; /* If the point is one. */
} Query;

bool in_series(const Query *query, const char *id);
bool is_case(const Query *query, const char *id);

typedef struct {
    const char *probe;
    /* The point's y: a rate, nanoseconds per unit of work, or a count. For METRIC_SLOWDOWN it is the cost on
     * any scale that the series shares with its baseline. */
    double (*answer)(const Query *query);
    const void *context;
    double noise; /* Relative; each sample is also an outlier one time in twenty. 0 for none. */
    uint32_t seed;
    const char *set;                /* Optional: one --set assignment. */
    void (*adjust)(Device *device); /* Optional: changes the device, which begins as large_gpu(). */
    void (*describe_kernel)(const char *name, const char *options, KernelInfo *info); /* Optional. */
} World;

Device large_gpu(void);

/* Runs the job's probe with `plant` in place of the sampler. Its untimed launches are built but not run. */
typedef void Planter(ProbeRun *run, Measurements batch, const void *context);
ProbeRecord *run_planted(Arena *arena, const Driver *driver, const Job *job, Planter *plant,
                         const void *context);

/* An analysed report of one or of several probes. These are freed when the test ends. */
Report *world_report(World world);
Report *worlds_report(const World *worlds, size_t count);

double measured_value(const Report *report, const char *id); /* Fails the test unless it is measured. */
void assert_state(const Report *report, const char *id, FindingState state);
void assert_verdict(const Report *report, const char *id, Verdict verdict);
#define assert_near(value, expected, share) ck_assert_double_eq_tol(value, expected, (share) * (expected))

/* Fails unless each claim of the probe agrees in one of the reports and differs in one. `one_sided` is NULL,
 * or lists with spaces the claims that by nature reach only one of the two. */
void assert_claims_can_go_either_way(const char *probe, Report *const *reports, size_t count,
                                     const char *one_sided);
