/* The harness from inside: what its files share, and how a worker or a test starts it. Probes see only
 * bench.h. */
#pragma once

#include "host/device/driver.h"
#include "host/os/contention.h"
#include "host/run/settings.h"
#include "host/stats/estimate.h"

/* What `out` holds before a launch. As a float it is NaN. */
#define POISON 0xFFC0DE5Au

/* See Launch.passes. */
enum { MAX_PASSES = 60000 };

/* An event lies within the host's interval, give or take the clocks' drift and a tick. */
static const double CLOCK_DRIFT = 1.02, TICK_NS = 2000;

typedef enum { RAN, COULD_NOT_RUN, RAN_WRONG } RunOutcome;

/* One point on its way through the sampler. A kind of trial begins with this structure and supplies `run`. */
typedef struct Measurement Measurement;
struct Measurement {
    /* Does the work once, and checks it unless `iterations` is 0. Any outcome but RAN sets `error`. */
    RunOutcome (*run)(Bench *bench, Measurement *measurement, uint32_t iterations, Timing *timing,
                      Error *error);
    const Launch *launch;     /* If it is a kernel launch. */
    const Sequence *sequence; /* If it is a sequence. */
    double work;              /* Per iteration. */
    uint32_t iterations, min_iterations,
        max_iterations; /* Calibrated between the bounds, unless they meet. */
    bool wall_time;     /* The host's clock, with nothing taken off, is what this trial measures. */
    double count;       /* What the last run counted, for METRIC_COUNT. */

    /* The sampler's. Both clocks are kept, so that event times found false later can still be replaced. */
    Series *series;
    Point *point;
    Numbers host_ns, event_ns;
    Timing empty; /* The same launch without iterations, where that is measured. */
};
typedef LIST_OF(Measurement) Measurements;

typedef struct {
    const Driver *driver;
    DeviceAddress address;
    Device device;
    const Settings *settings;
    /* Fills the trials' points: sample_measurements, unless a test plants the answers. */
    void (*sample)(Bench *bench, Measurements measurements);
    /* Optional. `progress` is also the sign of life, called around every build and launch. */
    void (*progress)(void *context, double fraction);
    void (*snapshot)(void *context, const ProbeRecord *record);
    void (*finish)(void *context, const ProbeRecord *record); /* Before the device is let go. */
    void *context;
} BenchSetup;

/* Runs one probe; its record goes into `arena`. With no probe, only tries whether the device can run a
 * kernel. */
ProbeRecord *bench_run(Arena *arena, const BenchSetup *setup, const Probe *probe);

typedef struct BuiltProgram BuiltProgram;
typedef enum { COMPILING, FILLING, VERIFYING, SAMPLING, ACTIVITY_COUNT } Activity;

struct Bench {
    BenchSetup setup;
    const Driver *driver;
    Session *session;
    const Probe *probe;
    ProbeRecord *record;
    Arena *arena;
    SamplingRule rule;
    Random random; /* The probe's. The harness has its own, because how much it draws depends on timing. */
    Random order;

    LIST_OF(BuiltProgram) programs;
    size_t memory_left, largest_request;
    Buffer *out; /* Shared by all launches, with a host copy and as much poison. */
    uint32_t *out_copy, *poison;
    uint32_t *random_block; /* What stores are filled with. */

    Measurements waiting, sampled;
    Measurement *spin;   /* The harness's own kernel, which checks the clock and the device. */
    double idle_ns;      /* The host's time for a launch that does nothing. */
    size_t short_events; /* Launches in a row whose event time fell well short of the host's. */
    double last_event_ns, common_tick_ns; /* The latter divides the last `coarse_events` different times. */
    size_t coarse_events;
    bool units_known, device_lost;
    Numbers paces;   /* See device_pace. */
    CoreTimes cores; /* Spent in sampling that the host's cores can affect. */
    double progress, spent_ns[ACTIVITY_COUNT];
};

/* bench.c */
/* Ends the probe with this status, unless it has ended already. */
void bench_fail(Bench *bench, ProbeStatus status, const char *format, ...) PRINTF_LIKE(3);
void bench_heartbeat(Bench *bench);
/* Adds the time since `start_ns` to an activity. */
void bench_spent(Bench *bench, Activity activity, double start_ns);
/* Adds a point that waits for `measurement`; if that is NULL, a point lost for `error`. */
Point *bench_add_measurement(Bench *bench, Series *series, double x, Measurement *measurement,
                             const Error *error);

/* buffers.c */
double memory_limit(const Bench *bench); /* For all buffers together. */
/* Makes `out` hold this many items. */
bool reserve_output(Bench *bench, size_t items, Error *error);

/* programs.c: a kernel of kernels/FILE.cl, built once. */
Kernel *find_kernel(Bench *bench, const char *file, const char *name, const char *options, KernelInfo *info,
                    Error *error);

/* launch.c: NULL if the device cannot run it. */
Measurement *launch_measurement(Bench *bench, const char *file, const Launch *launch, Error *error);

/* retreat.c: after a run, whether to run again with the limits that `device` then holds. */
bool lower_limits(const Bench *bench, Device *device);

/* sampler.c */
void sample_measurements(Bench *bench, Measurements batch);

/* timer.c */
/* Builds the harness's kernel and launches it once. False, with the probe failed, unless that works. */
bool prove_device(Bench *bench);
/* Proves the device, warms it up, and chooses the clock. Does nothing the second time. */
void timer_start(Bench *bench);
/* Looks at one launch's two times, and gives up event times if they have gone wrong. */
void timer_observe(Bench *bench, Timing timing, bool is_sample);
/* After a batch: checks that the device still works and that the batch's event times can be believed. */
void timer_review(Bench *bench, Measurements batch);
/* Whether event times are the result, whatever the host's clock says. */
bool timer_simulated(const Bench *bench);
/* Whether the device still runs the harness's kernel. */
bool device_responds(Bench *bench);
/* The multiply-adds per second that the harness's kernel reaches just now; NAN on a simulator. */
double device_pace(Bench *bench);
