#include "host/run/harness.h"

#include "host/os/process.h"
#include "host/run/host_work.h"
#include "host/run/limit_backoff.h"
#include "host/run/protocol.h"
#include "host/run/sequence.h"
#include "host/stats/estimate.h"

#include <assert.h>
#include <math.h>

/* ---- The probe's calls ---- */

static Numbers sweep_of(Harness *harness, const char *name) {
    ProbeRun *run = &harness->run;
    const Parameter *parameter = run->job->probe->parameters;
    while (parameter->name && !text_equal(parameter->name, name))
        parameter++;
    assert(parameter->name && "a probe must declare its parameters");
    Numbers sweep;
    Error error;
    if (!sweep_parse(run->arena, parameter, parameter_values(&run->job->settings, parameter), &sweep, &error))
        bench_fail(run->bench, PROBE_ERROR, "parameter %s: %s", name, error.message);
    return sweep;
}

static KernelInfo describe_kernel(Harness *harness, const char *kernel, const char *options) {
    KernelInfo info;
    Error error;
    find_kernel(&harness->programs, harness->run.record->id, kernel, options, &info, &error);
    return info;
}

static void launch_now(Harness *harness, const Launch *launch) {
    launch_untimed(&harness->launcher, harness->run.record->id, launch);
}

/* Adds a point that waits for `measurement` or, if that is NULL, one that is lost for `error`. */
static Point *add_point(Harness *harness, Series *series, double x, Measurement *measurement,
                        const Error *error) {
    Point *point = series_add_point(harness->run.arena, series, x);
    if (measurement) {
        measurement->series = series;
        measurement->point = point;
        LIST_ADD(harness->run.arena, harness->waiting, measurement);
    } else {
        lose_point(&harness->run, point, error);
    }
    return point;
}

static Point *add_launch_point(Harness *harness, Series *series, double x, const Launch *launch) {
    Error error;
    assert((launch->expect || launch->check) && "every measured launch is verified");
    Measurement *measurement =
        launch_measurement(&harness->launcher, harness->run.record->id, launch, &error);
    Point *point = add_point(harness, series, x, measurement, &error);
    const Launch *fitted = measurement ? measurement->launch : launch;
    point->kernel = launch->kernel;
    point->options = launch->options;
    point->groups = (double)fitted->groups;
    point->group_size = (double)fitted->group_size;
    return point;
}

static Point *add_host_point(Harness *harness, Series *series, double x, HostWork work) {
    return add_point(harness, series, x, host_measurement(&harness->run, work), NULL);
}

static Point *add_sequence_point(Harness *harness, Series *series, double x, Sequence sequence) {
    Error error;
    Measurement *measurement = sequence_measurement(&harness->buffers, &harness->programs, sequence, &error);
    return add_point(harness, series, x, measurement, &error);
}

static void sample_waiting(Harness *harness) {
    ProbeRun *run = &harness->run;
    Measurements batch = harness->waiting;
    harness->waiting = (Measurements){0};
    if (!bench_ok(run->bench) || batch.count == 0)
        return;
    sample_batch(&harness->sampler, batch);
    derive_points(run->record);
    if (run->send)
        run->send(MESSAGE_SNAPSHOT, encode_record(run->arena, run->record));
}

const BenchOperations harness_operations = {
    .memory_left = pool_memory_left,
    .allocate = pool_allocate,
    .write = pool_write,
    .read = pool_read,
    .release = pool_release,
    .sweep = sweep_of,
    .kernel = describe_kernel,
    .launch_once = launch_now,
    .launch_point = add_launch_point,
    .host_point = add_host_point,
    .sequence_point = add_sequence_point,
    .sample = sample_waiting,
};

/* ---- One run of a probe ---- */

/* A limit that the driver did not give becomes the specification's minimum. fmax and fmin ignore NAN. */
static Device with_every_limit(Device device) {
    device.compute_units = fmin(fmax(device.compute_units, 1), 1 << 16);
    if (!(device.max_group_size > 0))
        device.max_group_size = 64; /* This is only a first try, as each kernel's own limit is obeyed too. */
    if (!(device.local_bytes > 0))
        device.local_bytes = 16 << 10;
    if (!(device.constant_bytes > 0))
        device.constant_bytes = 64 << 10;
    if (!(device.max_buffer_bytes > 0))
        device.max_buffer_bytes = fmax(device.global_bytes / 4, 32 << 20);
    if (!(device.global_bytes > 0))
        device.global_bytes = fmax(device.max_buffer_bytes, 128 << 20);
    return device;
}

static void assemble(Harness *harness, Arena *arena, HarnessSetup setup, const Job *job) {
    const Settings *settings = &job->settings;
    ProbeRecord *record = probe_record_new(arena, job->probe ? job->probe->id : HARNESS_ID);
    record->status = PROBE_OK;
    uint64_t seed = settings->seed ^ text_hash(record->id);
    Device device = with_every_limit(job->target.device);
    double limit = memory_limit(&device, settings->max_memory_bytes);
    bool tiny = settings->effort == EFFORT_TINY;
    bool simulated_events = settings->timer == TIMER_EVENTS
                                ? device.simulated || tiny
                                : settings->timer == TIMER_AUTO && device.simulated;
    ProbeRun *run = &harness->run;
    *harness = (Harness){
        .bench = {.operations = setup.operations,
                  .harness = harness,
                  .buffers = &harness->buffers,
                  .arena = arena,
                  .record = record,
                  .device = device,
                  .compute_units_known = job->target.device.compute_units > 0,
                  .memory_limit = limit,
                  .effort = settings->effort,
                  .random = {seed}},
        .run = {.job = job,
                .bench = &harness->bench,
                .arena = arena,
                .record = record,
                .driver = setup.driver,
                .rule = sampling_rule(settings),
                .tiny = tiny,
                .simulated_events = simulated_events,
                .random = {~seed},
                .send = setup.send},
        .programs = {run},
        .buffers = {run, &harness->programs, .bytes_left = (size_t)limit},
        .launcher = {run, &harness->programs, &harness->buffers},
        .reference = {run, &harness->launcher},
        .timer = {run, &harness->reference},
        .sampler = {run, &harness->reference, &harness->timer, sampling_rule(settings).budget_ns},
    };
}

/* A probe without one measured point has failed, unless it only met the device's stated limits. */
static void require_a_result(ProbeRun *run) {
    if (measured_points(run->record) > 0)
        return;
    Error cause = {"it has no points"};
    FOR_EACH (LostPoint, lost, run->lost_points)
        if (lost->error.status || !cause.status)
            cause = lost->error;
    if (run->lost_points.count > 0 && !cause.status)
        bench_fail(run->bench, PROBE_SKIPPED, "no point fits the device: %s", cause.message);
    reword_error(&cause, "no point could be measured: %s", cause.message);
    fail_probe(run, &cause);
}

/* Leaves the session open. */
static void run_once(Harness *harness, Arena *arena, HarnessSetup setup, const Job *job) {
    assemble(harness, arena, setup, job);
    ProbeRun *run = &harness->run;
    Error error;
    run->session = run->driver->open(job->target.address, &error);
    if (!run->session) {
        fail_probe(run, &error);
    } else if (job->probe) {
        run->record->kernel_hash = probe_kernel_hash(arena, job->probe);
        run->record->settings = describe_overrides(arena, &job->settings, job->probe);
        job->probe->measure(run->bench);
        bench_sample(run->bench);
        require_a_result(run);
    } else {
        reference_start(&harness->reference);
    }
}

/* ---- Running again with lower limits ---- */

static void record_lowered_limits(Bench *bench, const Device *lowered, const Device *advertised) {
    if (lowered->max_group_size > 0 && lowered->max_group_size != advertised->max_group_size)
        bench_fact(bench, FACT_LOWERED_GROUP, lowered->max_group_size);
    if (lowered->max_buffer_bytes > 0 && lowered->max_buffer_bytes != advertised->max_buffer_bytes)
        bench_fact(bench, FACT_LOWERED_BUFFER, lowered->max_buffer_bytes);
}

/* Lower limits may leave a probe nothing to measure, and an earlier run then says more. */
static bool is_improvement(const ProbeRecord *retry, const ProbeRecord *best) {
    return retry->status == PROBE_WRONG_OUTPUT ||
           (retry->status == PROBE_OK &&
            (best->status != PROBE_OK || measured_points(retry) > measured_points(best)));
}

static void record_time_spent(const ProbeRun *run, ProbeRecord *record, double start_ns) {
    static const char *const activities[] = {"compiling", "filling", "verifying", "sampling"};
    fact_set(run->arena, &record->seconds, "total", round((monotonic_ns() - start_ns) / 1e6) / 1e3);
    for (size_t i = 0; i < ACTIVITY_COUNT; i++)
        fact_set(run->arena, &record->seconds, activities[i], round(run->spent_ns[i] / 1e6) / 1e3);
}

ProbeRecord *harness_run(Arena *arena, HarnessSetup setup, const Job *job) {
    double start_ns = monotonic_ns();
    Harness harness;
    const ProbeRun *run = &harness.run;
    run_once(&harness, arena, setup, job);
    ProbeRecord *best = run->record;
    ErrorKind cause = run->failure.kind;
    Job lowered = *job;
    while (run->session && !harness.reference.device_lost &&
           lower_limits(run, harness.buffers.largest_request, &lowered.target.device)) {
        setup.driver->close(run->session);
        run_once(&harness, arena, setup, &lowered);
        record_lowered_limits(run->bench, &lowered.target.device, &job->target.device);
        if (is_improvement(run->record, best)) {
            best = run->record;
            cause = run->failure.kind;
        }
    }
    record_time_spent(run, best, start_ns);
    /* The result is sent first, so that a driver that dies while the session closes costs nothing. */
    if (setup.send) {
        setup.send(MESSAGE_CAUSE, arena_format(arena, "%d", (int)cause));
        setup.send(MESSAGE_RESULT, encode_record(arena, best));
    }
    if (run->session)
        setup.driver->close(run->session);
    return best;
}
