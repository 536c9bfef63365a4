/* The life of one probe's measurement, and its series and points. */
#include "host/run/harness.h"

#include "host/base/text.h"
#include "host/os/process.h"
#include "host/stats/estimate.h"

#include <assert.h>
#include <math.h>

/* No GPU holds more than 2560 threads in a unit, so this is about two fillings, whatever the driver says. */
enum { ITEMS_PER_UNIT = 4096, MAX_ITEMS = 1 << 21, GROUPS_PER_CORE = 8 };
/* Where the driver gives no count. Too few groups would understate every rate; this fills the largest GPU
 * once. */
enum { UNITS_IF_UNKNOWN = 80 };

const Device *bench_device(const Bench *bench) {
    return &bench->setup.device;
}

Effort bench_effort(const Bench *bench) {
    return bench->setup.settings->effort;
}

size_t bench_work(const Bench *bench, size_t sufficient, size_t full) {
    return bench_tiny(bench) ? sufficient : full;
}

bool bench_comparable_with_host(const Bench *bench) {
    return !bench_tiny(bench) && !bench_device(bench)->simulated;
}

bool bench_exhaustive(const Bench *bench) {
    return bench_effort(bench) == EFFORT_THOROUGH;
}

ProbeRecord *bench_record(Bench *bench) {
    return bench->record;
}

bool bench_tiny(const Bench *bench) {
    return bench_effort(bench) == EFFORT_TINY;
}

Arena *bench_arena(Bench *bench) {
    return bench->arena;
}

Random *bench_random(Bench *bench) {
    return &bench->random;
}

Numbers bench_sweep(Bench *bench, const char *name) {
    const Parameter *parameter = bench->probe->parameters;
    while (parameter->name && !text_equal(parameter->name, name))
        parameter++;
    assert(parameter->name && "a probe must declare its parameters");
    Numbers sweep;
    Error error;
    if (!sweep_parse(bench->arena, parameter, parameter_values(bench->setup.settings, parameter), &sweep,
                     &error))
        bench_fail(bench, PROBE_ERROR, "parameter %s: %s", name, error.message);
    return sweep;
}

size_t bench_group_size(const Bench *bench, size_t wanted) {
    size_t size = 1;
    while (2 * size <= wanted && (double)(2 * size) <= bench_device(bench)->max_group_size)
        size *= 2;
    return size;
}

static size_t groups_to_fill(const Bench *bench, size_t group_size) {
    size_t units = (size_t)bench_device(bench)->compute_units;
    if (bench_tiny(bench))
        return units > 1 ? 2 : 1;
    units = bench->units_known ? units : UNITS_IF_UNKNOWN;
    if (bench_device(bench)->class == CLASS_CPU)
        return units * GROUPS_PER_CORE;
    size_t items_per_unit = units * ITEMS_PER_UNIT > MAX_ITEMS ? MAX_ITEMS / units : ITEMS_PER_UNIT;
    return units * (items_per_unit > group_size ? items_per_unit / group_size : 1);
}

/* Each item has a word of output, which may take one buffer, and half of the memory. */
size_t bench_groups(const Bench *bench, size_t group_size) {
    double bytes = fmin(bench_device(bench)->max_buffer_bytes, memory_limit(bench) / 2);
    double fitting = fmax(bytes / (double)(group_size * sizeof(uint32_t)), 1);
    return (size_t)fmin((double)groups_to_fill(bench, group_size), fitting);
}

void bench_fail(Bench *bench, ProbeStatus status, const char *format, ...) {
    if (!bench_ok(bench))
        return;
    va_list arguments;
    va_start(arguments, format);
    bench->record->reason = text_cleaned(bench->arena, arena_vformat(bench->arena, format, arguments));
    va_end(arguments);
    bench->record->status = status;
}

void bench_skip(Bench *bench, const char *reason) {
    bench_fail(bench, PROBE_SKIPPED, "%s", reason);
}

bool bench_ok(const Bench *bench) {
    return bench->record->status == PROBE_OK;
}

void bench_fact(Bench *bench, const char *key, double value) {
    fact_set(bench->arena, &bench->record->facts, key, value);
}

void bench_heartbeat(Bench *bench) {
    if (bench->setup.progress)
        bench->setup.progress(bench->setup.context, bench->progress);
}

void bench_spent(Bench *bench, Activity activity, double start_ns) {
    bench->spent_ns[activity] += monotonic_ns() - start_ns;
}

Point *bench_add_measurement(Bench *bench, Series *series, double x, Measurement *measurement,
                             const Error *error) {
    Point *point = series_add_point(bench->arena, series, x);
    if (measurement) {
        measurement->series = series;
        measurement->point = point;
        LIST_ADD(bench->arena, bench->waiting, measurement);
    } else {
        point->reason = text_cleaned(bench->arena, error->message);
    }
    return point;
}

Point *bench_point(Bench *bench, Series *series, double x, const Launch *launch) {
    Error error;
    assert((launch->expect || launch->check) && "every measured launch is verified");
    Measurement *measurement = launch_measurement(bench, bench->probe->id, launch, &error);
    Point *point = bench_add_measurement(bench, series, x, measurement, &error);
    const Launch *fitted = measurement ? measurement->launch : launch;
    point->kernel = launch->kernel;
    point->options = launch->options;
    point->groups = (double)fitted->groups;
    point->group_size = (double)fitted->group_size;
    return point;
}

void bench_sample(Bench *bench) {
    Measurements batch = bench->waiting;
    bench->waiting = (Measurements){0};
    if (!bench_ok(bench) || batch.count == 0)
        return;
    bench->setup.sample(bench, batch);
    derive_points(bench->record);
    if (bench->setup.snapshot)
        bench->setup.snapshot(bench->setup.context, bench->record);
}

/* fmax and fmin pass over NAN, so an unanswered query gets the specification's minimum. */
static void assume_missing_limits(Device *device) {
    device->compute_units = fmin(fmax(device->compute_units, 1), 1 << 16);
    if (!(device->max_group_size > 0))
        device->max_group_size = 64; /* Only a first try: each kernel's own limit is obeyed too. */
    if (!(device->local_bytes > 0))
        device->local_bytes = 16 << 10;
    if (!(device->constant_bytes > 0))
        device->constant_bytes = 64 << 10;
    if (!(device->max_buffer_bytes > 0))
        device->max_buffer_bytes = fmax(device->global_bytes / 4, 32 << 20);
    if (!(device->global_bytes > 0))
        device->global_bytes = fmax(device->max_buffer_bytes, 128 << 20);
}

/* A probe that fits within none of the device's stated limits has not gone wrong. */
static void require_a_result(Bench *bench) {
    const char *failure = NULL, *limit = NULL;
    FOR_EACH (Series, series, bench->record->series)
        FOR_EACH (Point, point, series->points) {
            if (point->samples_ns.count)
                return;
            if (text_mentions(point->reason, DRIVER_FAILURE))
                failure = point->reason;
            else if (point->reason)
                limit = point->reason;
        }
    if (limit && !failure)
        bench_fail(bench, PROBE_SKIPPED, "no point fits the device: %s", limit);
    bench_fail(bench, PROBE_ERROR, "no point could be measured: %s", failure ? failure : "it has no points");
}

static void record_time_spent(Bench *bench, double start_ns) {
    static const char *const activities[] = {"compiling", "filling", "verifying", "sampling"};
    fact_set(bench->arena, &bench->record->seconds, "total", round((monotonic_ns() - start_ns) / 1e6) / 1e3);
    for (size_t i = 0; i < ACTIVITY_COUNT; i++)
        fact_set(bench->arena, &bench->record->seconds, activities[i], round(bench->spent_ns[i] / 1e6) / 1e3);
}

/* Leaves the session open. */
static void run_once(Bench *bench, Arena *arena, const BenchSetup *setup, const Probe *probe) {
    const char *id = probe ? probe->id : "harness";
    uint64_t seed = setup->settings->seed ^ text_hash(id);
    *bench = (Bench){.setup = *setup,
                     .driver = setup->driver,
                     .probe = probe,
                     .record = probe_record_new(arena, id),
                     .arena = arena,
                     .rule = sampling_rule(setup->settings),
                     .random = {seed},
                     .order = {~seed},
                     .units_known = setup->device.compute_units > 0};
    bench->record->status = PROBE_OK;
    assume_missing_limits(&bench->setup.device);
    bench->memory_left = (size_t)memory_limit(bench);

    Error error;
    bench->session = bench->driver->open(setup->address, &error);
    if (!bench->session) {
        bench->device_lost = true;
        bench_fail(bench, PROBE_ERROR, "%s", error.message);
    } else if (probe) {
        bench->record->kernel_hash = probe_kernel_hash(arena, probe);
        bench->record->settings = describe_overrides(arena, setup->settings, probe);
        probe->measure(bench);
        bench_sample(bench);
        require_a_result(bench);
    } else {
        prove_device(bench);
    }
}

static size_t measured_points(const ProbeRecord *record) {
    size_t count = 0;
    FOR_EACH (Series, series, record->series)
        FOR_EACH (Point, point, series->points)
            count += point->samples_ns.count > 0;
    return count;
}

static void record_lowered_limit(Bench *bench, const char *key, double lowered, double advertised) {
    if (lowered > 0 && lowered != advertised)
        bench_fact(bench, key, lowered);
}

/* Lower limits may also leave a probe nothing to measure, and the first run then tells more. */
static bool is_improvement(const ProbeRecord *retry, const ProbeRecord *best) {
    return retry->status == PROBE_WRONG_OUTPUT ||
           (retry->status == PROBE_OK &&
            (best->status != PROBE_OK || measured_points(retry) > measured_points(best)));
}

ProbeRecord *bench_run(Arena *arena, const BenchSetup *setup, const Probe *probe) {
    double start_ns = monotonic_ns();
    Bench bench;
    run_once(&bench, arena, setup, probe);
    ProbeRecord *best = bench.record;
    for (BenchSetup lowered = *setup; lower_limits(&bench, &lowered.device);) {
        bench.driver->close(bench.session);
        run_once(&bench, arena, &lowered, probe);
        const Device *now = &lowered.device, *advertised = &setup->device;
        record_lowered_limit(&bench, FACT_LOWERED_GROUP, now->max_group_size, advertised->max_group_size);
        record_lowered_limit(&bench, FACT_LOWERED_BUFFER, now->max_buffer_bytes,
                             advertised->max_buffer_bytes);
        best = is_improvement(bench.record, best) ? bench.record : best;
    }
    bench.record = best;
    record_time_spent(&bench, start_ns);
    if (setup->finish)
        setup->finish(setup->context, best);
    if (bench.session)
        bench.driver->close(bench.session);
    return best;
}
