#include "host/run/harness.h"

#include "host/os/child.h"
#include "host/os/process.h"
#include "host/run/limit_backoff.h"
#include "host/run/sequence.h"
#include "host/stats/estimate.h"

#include <assert.h>
#include <math.h>

/* ---- The probe's calls ---- */

static Numbers sweep_of(Harness *harness, const char *name) {
    ProbeRun *run = &harness->run;
    Numbers sweep = {0};
    if (!settings_sweep(run->arena, &run->job->settings, run->job->probe, name, &sweep, &run->error))
        bench_fail(run->bench, PROBE_ERROR, "parameter %s: %s", name, run->error.message);
    return sweep;
}

static KernelInfo describe_kernel(Harness *harness, const char *kernel, const char *options) {
    const BuiltKernel *built = find_kernel(&harness->programs, harness->run.record->id, kernel, options);
    return built ? built->info : (KernelInfo){0, NAN, NAN, NAN, NAN, NAN};
}

static void launch_now(Harness *harness, const Launch *launch) {
    launch_untimed(&harness->launcher, launch);
}

static Measurement *measurement_of(Harness *harness, PointWork work, Point *point) {
    if (work.host)
        return host_measurement(&harness->run, *work.host);
    if (work.sequence)
        return sequence_measurement(&harness->buffers, *work.sequence);
    assert((work.launch->expect || work.launch->check) && "every measured launch is verified");
    Measurement *measurement = launch_measurement(&harness->launcher, harness->run.record->id, work.launch);
    const Launch *fitted = measurement ? measurement->launch : work.launch;
    point->kernel = fitted->kernel;
    point->options = fitted->options;
    point->groups = (double)fitted->groups;
    point->group_size = (double)fitted->group_size;
    return measurement;
}

static Point *add_point(Harness *harness, Series *series, double x, PointWork work) {
    Point *point = series_add_point(harness->run.arena, series, x);
    Measurement *measurement = measurement_of(harness, work, point);
    if (measurement) {
        measurement->series = series;
        measurement->point = point;
        LIST_ADD(harness->run.arena, harness->waiting, measurement);
    } else {
        lose_point(&harness->run, point);
    }
    return point;
}

static void sample_waiting(Harness *harness) {
    ProbeRun *run = &harness->run;
    Measurements batch = harness->waiting;
    harness->waiting = (Measurements){0};
    if (!bench_ok(run->bench) || batch.count == 0)
        return;
    sample_batch(&harness->sampler, batch);
    derive_points(run->record);
    child_send(MESSAGE_SNAPSHOT, encode_message(run->arena, &probe_layout, run->record));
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
    .add_point = add_point,
    .sample = sample_waiting,
};

/* ---- One run of a probe ---- */

/* A limit that the driver did not give becomes the specification's minimum. fmax and fmin ignore NAN. */
static Device with_every_limit(Device device) {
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

void harness_assemble(Harness *harness, Arena *arena, const Driver *driver, const BenchOperations *operations,
                      const Job *job) {
    const Run *settings = &job->settings;
    ProbeRecord *record = probe_record_new(arena, job->probe ? job->probe->id : HARNESS_ID);
    record->status = PROBE_OK;
    uint64_t seed = (uint64_t)settings->seed ^ text_hash(record->id);
    Device device = with_every_limit(job->target.device);
    double limit = memory_limit(&device, settings->max_memory_bytes);
    bool tiny = settings->effort == EFFORT_TINY;
    bool simulated_events =
        settings->timer != TIMER_HOST && (device.simulated || (tiny && settings->timer == TIMER_EVENTS));
    ProbeRun *run = &harness->run;
    *harness = (Harness){
        .bench = {operations, harness, &harness->buffers, arena, record, device, .memory_limit = limit,
                  .effort = settings->effort, .random = {seed}},
        .run = {job, &harness->bench, arena, record, driver, .rule = sampling_rule(settings), .tiny = tiny,
                .simulated_events = simulated_events, .random = {~seed}},
        .programs = {run},
        .buffers = {run, &harness->programs, .bytes_left = (size_t)limit},
        .launcher = {&harness->buffers},
        .timer = {run, &harness->launcher},
        .sampler = {run,
                    &harness->timer,
                    {&harness->timer, job->speed},
                    sensors_open(arena, &device),
                    fmin(sampling_rule(settings).budget_ns, job->sampling_ns > 0 ? job->sampling_ns : NAN)},
    };
    if (device.measured_compute_units > 0 && device.measured_compute_units != device.compute_units)
        bench_fact(run->bench, FACT_COMPUTE_UNITS, device.measured_compute_units);
}

/* A probe without one measured point has failed, unless it only met the device's stated limits. */
static void require_a_result(ProbeRun *run) {
    if (measured_points(run->record) > 0)
        return;
    Error *cause = &run->error;
    set_error(cause, "it has no points");
    FOR_EACH (LostPoint, lost, run->lost_points)
        if (lost->error.status || !cause->status)
            *cause = lost->error;
    if (run->lost_points.count > 0 && !cause->status)
        bench_fail(run->bench, PROBE_SKIPPED, "no point fits the device: %s", cause->message);
    reword_error(cause, "no point could be measured: %s", cause->message);
    fail_probe(run);
}

/* Leaves the session open. */
static void run_once(Harness *harness) {
    ProbeRun *run = &harness->run;
    const Job *job = run->job;
    run->session = run->driver->open(job->target.address, &run->error);
    if (!run->session) {
        fail_probe(run);
    } else if (job->probe) {
        run->record->kernel_hash = probe_kernel_hash(run->arena, job->probe);
        run->record->settings = describe_overrides(run->arena, &job->settings, job->probe);
        job->probe->measure(run->bench);
        bench_sample(run->bench);
        require_a_result(run);
    } else if (!reference_start(&harness->timer) && run->failure.kind == ERROR_BUILD) {
        run->record->reason = arena_format(run->arena, "%s; %s", run->record->reason,
                                           cure_for_failed_build(run->arena, &job->target.device));
    }
}

static void record_lowered_limit(Bench *bench, const char *fact, double lowered, double advertised) {
    if (lowered > 0 && lowered != advertised)
        bench_fact(bench, fact, lowered);
}

void harness_send_result(const ProbeRun *run, ProbeRecord *record, double start_ns) {
    static const char *const activities[] = {[COMPILING] = "compiling", "filling", "verifying", "sampling"};
    fact_set(run->arena, &record->seconds, "total", round((monotonic_ns() - start_ns) / 1e6) / 1e3);
    for (size_t i = COMPILING; i < ACTIVITY_COUNT; i++)
        fact_set(run->arena, &record->seconds, activities[i], round(run->spent_ns[i] / 1e6) / 1e3);
    child_send(MESSAGE_RESULT, encode_message(run->arena, &probe_layout, record));
}

ProbeRecord *harness_run(Arena *arena, const Driver *driver, const BenchOperations *operations,
                         const Job *job) {
    double start_ns = monotonic_ns();
    Job lowered = *job;
    Device *limits = &lowered.target.device;
    Harness harness;
    const ProbeRun *run = &harness.run;
    ProbeRecord *best = NULL;
    while (true) {
        harness_assemble(&harness, arena, driver, operations, &lowered);
        record_lowered_limit(run->bench, FACT_LOWERED_GROUP, limits->max_group_size,
                             job->target.device.max_group_size);
        record_lowered_limit(run->bench, FACT_LOWERED_BUFFER, limits->max_buffer_bytes,
                             job->target.device.max_buffer_bytes);
        record_lowered_limit(run->bench, FACT_LOWERED_MEMORY, lowered.settings.max_memory_bytes,
                             job->settings.max_memory_bytes);
        run_once(&harness);
        if (!best || is_improvement(run->record, best))
            best = run->record;
        if (!run->session || !lower_limits(&harness.buffers, &lowered))
            break;
        driver->close(run->session);
    }
    /* The result is sent first, so that a driver that dies while the session closes costs nothing. */
    harness_send_result(run, best, start_ns);
    if (run->session)
        driver->close(run->session);
    return best;
}

/* ---- A rehearsal ---- */

/* Adding a point has built its program. CPU runtimes compile again at the first launch with each size of
 * work-group. A GPU is spared the launches, so that one that hangs it is blamed on its own probe. */
static void launch_waiting_once(Harness *harness) {
    Timing timing;
    if (harness->bench.device.class == CLASS_CPU)
        FOR_EACH (Measurement, measurement, harness->waiting)
            measurement_run(measurement, measurement->min_iterations, &timing);
    harness->waiting = (Measurements){0};
}

void harness_only_build(Harness *harness, const Launch *launch) {
    describe_kernel(harness, launch->kernel, launch->options);
}

void harness_rehearse(const Driver *driver, const Job *job) {
    Arena *arena = arena_new();
    BenchOperations operations = harness_operations;
    operations.sample = launch_waiting_once;
    if (job->target.device.class != CLASS_CPU)
        operations.launch_once = harness_only_build;
    Harness harness;
    harness_assemble(&harness, arena, driver, &operations, job);
    run_once(&harness);
    if (harness.run.session)
        driver->close(harness.run.session);
    arena_free(arena);
}
