/* A kernel launch as a trial: fitted to the device's limits, poisoned, run and verified. */
#include "host/run/harness.h"

#include "host/os/process.h"

#include <math.h>

enum { DEFAULT_TINY_ITERATIONS = 2, MIN_REFERENCES = 2 };

/* A prime, so the walk reaches every item, and spreads out from the start. */
static const uint64_t WALK_STEP = 2654435761U;

/* A GPU does in a millisecond what the host needs seconds to repeat, so references are computed for this
 * long when an output is new, and for this share of the launch's time when it comes again. */
static const double REFERENCE_BUDGET_NS = 150e3, REPEAT_SHARE = 0.05;

typedef struct LaunchMeasurement {
    Measurement measurement;
    Launch launch;
    Kernel *kernel;
    struct LaunchMeasurement *warm_up;
    bool has_run;
    /* The last output that was checked against references. The same launch must give it again. */
    uint32_t verified_iterations;
    uint64_t verified_digest;
    size_t verified_items; /* How far the walk over its items has come. */
    double credit_ns;      /* What the walk may still spend; negative if it has overrun. */
} LaunchMeasurement;

Arg arg_uint(size_t value) {
    return (Arg){.kind = ARG_UINT, .number = (uint32_t)value};
}

Arg arg_float(float value) {
    return (Arg){.kind = ARG_FLOAT, .real = value};
}

Arg arg_buffer(const Buffer *buffer) {
    return (Arg){.kind = ARG_BUFFER, .buffer = buffer};
}

Arg arg_local(size_t bytes) {
    return (Arg){.kind = ARG_LOCAL, .number = (uint32_t)bytes};
}

static size_t item_count(const Launch *launch) {
    return launch->groups * launch->group_size;
}

static bool item_is_right(const Launch *launch, const uint32_t *out, size_t item, uint32_t iterations,
                          Error *error) {
    uint32_t expected = launch->expect(launch, item, iterations);
    if (out[item] == expected)
        return true;
    if (out[item] == POISON)
        return set_error(error, "kernel %s reported success, but item %zu of %zu wrote nothing",
                         launch->kernel, item, item_count(launch));
    return set_error(error, "kernel %s, %u iterations: item %zu wrote 0x%08x instead of 0x%08x",
                     launch->kernel, iterations, item, out[item], expected);
}

/* Walks on from where the last call stopped, while the credit lasts. */
static bool matches_references(Bench *bench, LaunchMeasurement *self, uint32_t iterations, Error *error) {
    size_t items = item_count(&self->launch);
    double deadline_ns = monotonic_ns() + self->credit_ns;
    for (; self->verified_items < items; self->verified_items++) {
        if (self->verified_items >= MIN_REFERENCES && !bench_tiny(bench) && monotonic_ns() > deadline_ns)
            break;
        size_t item = (size_t)((items - 1 + self->verified_items * WALK_STEP) % items);
        if (!item_is_right(&self->launch, bench->out_copy, item, iterations, error))
            return false;
    }
    self->credit_ns = deadline_ns - monotonic_ns();
    return true;
}

static bool matches_expectation(Bench *bench, LaunchMeasurement *self, uint32_t iterations, Error *error) {
    const Launch *launch = &self->launch;
    const uint32_t *out = bench->out_copy;
    uint64_t digest = 0;
    for (size_t item = 0, items = item_count(launch); item < items; item++) {
        digest += out[item] * (2 * (uint64_t)item + 1);
        if (out[item] == POISON && !item_is_right(launch, out, item, iterations, error))
            return false;
    }
    if (launch->prepare || iterations != self->verified_iterations) {
        self->verified_iterations = iterations;
        self->verified_digest = digest;
        self->verified_items = 0;
        self->credit_ns = REFERENCE_BUDGET_NS;
    }
    if (digest != self->verified_digest)
        return set_error(error, "kernel %s gave two different outputs for the same input", launch->kernel);
    return matches_references(bench, self, iterations, error);
}

/* For a launch without references. One item may hit upon the poison by chance, but hardly two. */
static bool every_item_wrote(const Bench *bench, const Launch *launch, Error *error) {
    size_t silent = 0, items = item_count(launch);
    for (size_t item = 0; item < items; item++)
        silent += bench->out_copy[item] == POISON;
    return (silent < 2 && silent < items) ||
           set_error(error, "kernel %s reported success, but %zu of %zu items wrote nothing", launch->kernel,
                     silent, items);
}

static RunOutcome verify(Bench *bench, LaunchMeasurement *self, uint32_t iterations, Error *error) {
    const Launch *launch = &self->launch;
    /* A read that did nothing, or stopped early, must not pass on the last launch's output. */
    size_t last = item_count(launch) - 1;
    bench->out_copy[0] = bench->out_copy[last / 2] = bench->out_copy[last] = POISON;
    if (!bench->driver->read(bench->session, bench->out->memory, 0, bench->out_copy,
                             item_count(launch) * sizeof(uint32_t), error))
        return COULD_NOT_RUN;
    if (launch->expect ? !matches_expectation(bench, self, iterations, error)
                       : !every_item_wrote(bench, launch, error))
        return RAN_WRONG;
    if (launch->check &&
        !launch->check(bench, launch, bench->out_copy, iterations, &self->measurement.count)) {
        set_error(error, "kernel %s, %u iterations: the output is not what the host computes", launch->kernel,
                  iterations);
        return RAN_WRONG;
    }
    return RAN;
}

static bool dispatch(Bench *bench, LaunchMeasurement *self, Activity activity, uint32_t iterations,
                     Timing *timing, Error *error) {
    Launch *launch = &self->launch;
    if (launch->prepare)
        launch->prepare(bench, launch, iterations);
    Dispatch dispatch = {
        self->kernel, {arg_buffer(bench->out), arg_uint(iterations)}, launch->groups, launch->group_size};
    for (size_t i = 0; i < MAX_ARGS; i++)
        dispatch.args[i + 2] = launch->args[i];
    double start_ns = monotonic_ns();
    bool ok = bench->driver->launch(bench->session, &dispatch, timing, error);
    /* Several drivers finish compiling in a kernel's first launch. */
    bench_spent(bench, self->has_run || activity == FILLING ? activity : COMPILING, start_ns);
    self->has_run = true;
    return ok;
}

static bool poison_output(Bench *bench, const LaunchMeasurement *self, Error *error) {
    return bench->driver->write(bench->session, bench->out->memory, 0, bench->poison,
                                item_count(&self->launch) * sizeof(uint32_t), error);
}

static RunOutcome run_launch(Bench *bench, Measurement *measurement, uint32_t iterations, Timing *timing,
                             Error *error) {
    LaunchMeasurement *self = (LaunchMeasurement *)measurement, *warm_up = self->warm_up;
    bench_heartbeat(bench);
    if (warm_up && (iterations > 0 || self->launch.long_setup) &&
        !dispatch(bench, warm_up, SAMPLING, warm_up->launch.iterations ? warm_up->launch.iterations : 1,
                  timing, error))
        return COULD_NOT_RUN;
    double start_ns = monotonic_ns();
    if (!poison_output(bench, self, error))
        return COULD_NOT_RUN;
    bench_spent(bench, VERIFYING, start_ns);
    if (!dispatch(bench, self, SAMPLING, iterations, timing, error))
        return COULD_NOT_RUN;
    start_ns = monotonic_ns();
    self->credit_ns += REPEAT_SHARE * timing->host_ns;
    RunOutcome outcome = iterations > 0 ? verify(bench, self, iterations, error) : RAN;
    bench_spent(bench, VERIFYING, start_ns);
    return outcome;
}

/* Drivers abort or wrap around when a launch breaks a limit, so the harness keeps to them itself. */
static bool fit_to_limits(Bench *bench, Launch *launch, const KernelInfo *info, Error *error) {
    while (launch->group_size > info->max_group_size && !launch->exact_groups &&
           launch->group_size % 2 == 0) {
        launch->group_size /= 2;
        launch->groups *= 2;
    }
    if (launch->group_size > info->max_group_size)
        return set_error(error, "it needs groups of %zu, and the kernel allows %zu", launch->group_size,
                         info->max_group_size);
    double local_bytes = fmax(info->local_bytes, 0);
    for (const Arg *arg = launch->args; arg < launch->args + MAX_ARGS; arg++) {
        if (arg->kind == ARG_BUFFER && !arg->buffer->memory)
            return set_error(error, "%s", arg->buffer->error);
        local_bytes += arg->kind == ARG_LOCAL ? arg->number : 0;
    }
    if (local_bytes > bench_device(bench)->local_bytes)
        return set_error(error, "it needs %.0f bytes of local memory, and the device has %.0f", local_bytes,
                         bench_device(bench)->local_bytes);
    return reserve_output(bench, item_count(launch), error);
}

static void bound_iterations(const Bench *bench, const Launch *launch, Measurement *measurement) {
    uint32_t fixed = launch->iterations;
    if (!fixed && bench_tiny(bench))
        fixed = launch->sufficient_iterations ? launch->sufficient_iterations : DEFAULT_TINY_ITERATIONS;
    uint32_t min = launch->min_iterations ? launch->min_iterations : 1;
    uint32_t max = MAX_PASSES / (launch->passes ? launch->passes : 1);
    if (launch->max_iterations && launch->max_iterations < max)
        max = launch->max_iterations;
    measurement->iterations = measurement->min_iterations = fixed ? fixed : min;
    measurement->max_iterations = fixed ? fixed : max > min ? max : min;
}

Measurement *launch_measurement(Bench *bench, const char *file, const Launch *launch, Error *error) {
    LaunchMeasurement *self = ARENA_NEW(bench->arena, LaunchMeasurement);
    KernelInfo info;
    self->launch = *launch;
    if (launch->needs_warm_cache && bench_tiny(bench)) {
        Launch first_run = *launch;
        first_run.needs_warm_cache = false;
        first_run.iterations = launch->sufficient_iterations;
        self->launch.warm_up = arena_copy(bench->arena, &first_run, 1, sizeof first_run);
        launch = &self->launch;
    }
    self->kernel = find_kernel(bench, file, launch->kernel, launch->options, &info, error);
    if (!self->kernel || !fit_to_limits(bench, &self->launch, &info, error))
        return NULL;
    self->warm_up =
        launch->warm_up ? (LaunchMeasurement *)launch_measurement(bench, file, launch->warm_up, error) : NULL;
    if (launch->warm_up && !self->warm_up)
        return NULL;
    self->measurement.run = run_launch;
    self->measurement.launch = &self->launch;
    self->measurement.work = launch->work * (double)item_count(launch);
    bound_iterations(bench, launch, &self->measurement);
    return &self->measurement;
}

void bench_launch_once(Bench *bench, const Launch *launch) {
    for (const Arg *arg = launch->args; arg < launch->args + MAX_ARGS; arg++)
        if (arg->kind == ARG_BUFFER && !arg->buffer->memory)
            return;
    Error error;
    Timing timing;
    LaunchMeasurement *self =
        (LaunchMeasurement *)launch_measurement(bench, bench->probe->id, launch, &error);
    bench_heartbeat(bench);
    uint32_t iterations = launch->iterations ? launch->iterations : 1;
    RunOutcome outcome = COULD_NOT_RUN;
    if (self && poison_output(bench, self, &error) &&
        dispatch(bench, self, FILLING, iterations, &timing, &error))
        /* Where a test plants the answers, no kernel really runs. */
        outcome = bench->setup.sample == sample_measurements ? verify(bench, self, iterations, &error) : RAN;
    if (outcome != RAN)
        bench_fail(bench, outcome == RAN_WRONG ? PROBE_WRONG_OUTPUT : PROBE_ERROR, "%s", error.message);
}
