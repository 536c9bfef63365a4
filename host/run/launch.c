#include "host/run/launch.h"

#include "host/os/process.h"

#include <math.h>

enum { DEFAULT_TINY_ITERATIONS = 2, MIN_CHECKED_WORK_ITEMS = 2 };

/* Work-items are checked in steps of this prime, which reaches them all and spreads out from the start. */
static const uint64_t CHECK_STEP = 2654435761U;

/* A GPU does in a millisecond what the host needs seconds to repeat. The host therefore computes expected
 * values for this long when an output is new, and for this share of the launch's time when it comes again. */
static const double CHECK_BUDGET_NS = 150e3, REPEAT_SHARE = 0.05;

typedef struct LaunchMeasurement {
    Measurement measurement;
    Launcher *launcher;
    Launch launch;
    Kernel *kernel;
    struct LaunchMeasurement *warm_up;
    bool has_run;
    /* The last output that was compared with expected values. The same launch must give it again. */
    uint32_t verified_iterations;
    uint64_t verified_digest;
    size_t verified_work_items; /* How many of its work-items have been compared so far. */
    double credit_ns;           /* The time left for comparing more; negative after an overrun. */
} LaunchMeasurement;

static size_t work_item_count(const Launch *launch) {
    return launch->groups * launch->group_size;
}

static bool work_item_is_right(const Launch *launch, const uint32_t *out, size_t work_item,
                               uint32_t iterations, Error *error) {
    uint32_t expected = launch->expect(launch, work_item, iterations);
    if (out[work_item] == expected)
        return true;
    if (out[work_item] == POISON)
        return set_wrong_output(error, "kernel %s reported success, but work-item %zu of %zu wrote nothing",
                                launch->kernel, work_item, work_item_count(launch));
    return set_wrong_output(error, "kernel %s, %u iterations: work-item %zu wrote 0x%08x instead of 0x%08x",
                            launch->kernel, iterations, work_item, out[work_item], expected);
}

/* Compares more work-items, from where the last call stopped, for as long as the credit lasts. */
static bool check_more_work_items(LaunchMeasurement *self, uint32_t iterations, Error *error) {
    size_t work_items = work_item_count(&self->launch);
    double deadline_ns = monotonic_ns() + self->credit_ns;
    for (; self->verified_work_items < work_items; self->verified_work_items++) {
        if (self->verified_work_items >= MIN_CHECKED_WORK_ITEMS && !self->launcher->run->tiny &&
            monotonic_ns() > deadline_ns)
            break;
        size_t work_item = (size_t)((work_items - 1 + self->verified_work_items * CHECK_STEP) % work_items);
        if (!work_item_is_right(&self->launch, self->launcher->out_copy, work_item, iterations, error))
            return false;
    }
    self->credit_ns = deadline_ns - monotonic_ns();
    return true;
}

static bool matches_expectation(LaunchMeasurement *self, uint32_t iterations, Error *error) {
    const Launch *launch = &self->launch;
    const uint32_t *out = self->launcher->out_copy;
    uint64_t digest = 0;
    for (size_t work_item = 0, work_items = work_item_count(launch); work_item < work_items; work_item++) {
        digest += out[work_item] * (2 * (uint64_t)work_item + 1);
        if (out[work_item] == POISON && !work_item_is_right(launch, out, work_item, iterations, error))
            return false;
    }
    if (launch->prepare || iterations != self->verified_iterations) {
        self->verified_iterations = iterations;
        self->verified_digest = digest;
        self->verified_work_items = 0;
        self->credit_ns = CHECK_BUDGET_NS;
    }
    if (digest != self->verified_digest)
        return set_wrong_output(error, "kernel %s gave two different outputs for the same input",
                                launch->kernel);
    return check_more_work_items(self, iterations, error);
}

/* This serves a launch without `expect`. One work-item may write the poison by chance, but hardly two. */
static bool every_work_item_wrote(const Launch *launch, const uint32_t *out, Error *error) {
    size_t silent = 0, work_items = work_item_count(launch);
    for (size_t work_item = 0; work_item < work_items; work_item++)
        silent += out[work_item] == POISON;
    return (silent < 2 && silent < work_items) ||
           set_wrong_output(error, "kernel %s reported success, but %zu of %zu work-items wrote nothing",
                            launch->kernel, silent, work_items);
}

static bool verify(LaunchMeasurement *self, uint32_t iterations, Error *error) {
    const Launch *launch = &self->launch;
    const ProbeRun *run = self->launcher->run;
    uint32_t *out = self->launcher->out_copy;
    /* The copy is poisoned too, so that a read that did nothing or stopped early cannot pass. */
    size_t work_items = work_item_count(launch);
    out[0] = out[(work_items - 1) / 2] = out[work_items - 1] = POISON;
    if (!run->driver->read(run->session, self->launcher->out->memory, 0, out, work_items * sizeof *out,
                           error))
        return false;
    if (launch->expect ? !matches_expectation(self, iterations, error)
                       : !every_work_item_wrote(launch, out, error))
        return false;
    return !launch->check || launch->check(run->bench, launch, out, iterations, &self->measurement.count) ||
           set_wrong_output(error, "kernel %s, %u iterations: the output is not what the host computes",
                            launch->kernel, iterations);
}

static bool dispatch(LaunchMeasurement *self, Activity activity, uint32_t iterations, Timing *timing,
                     Error *error) {
    Launch *launch = &self->launch;
    ProbeRun *run = self->launcher->run;
    if (launch->prepare)
        launch->prepare(run->bench, launch, iterations);
    Dispatch dispatch = {self->kernel,
                         {arg_buffer(self->launcher->out), arg_uint(iterations)},
                         launch->groups,
                         launch->group_size};
    for (size_t i = 0; i < MAX_ARGS; i++)
        dispatch.args[i + 2] = launch->args[i];
    double start_ns = monotonic_ns();
    bool ok = run->driver->launch(run->session, &dispatch, timing, error);
    /* Several drivers finish compiling in a kernel's first launch. */
    add_time_spent(run, self->has_run || activity == FILLING ? activity : COMPILING, start_ns);
    self->has_run = true;
    return ok;
}

static bool poison_output(const LaunchMeasurement *self, Error *error) {
    const Launcher *launcher = self->launcher;
    ProbeRun *run = launcher->run;
    double start_ns = monotonic_ns();
    bool ok = run->driver->write(run->session, launcher->out->memory, 0, launcher->poison,
                                 work_item_count(&self->launch) * sizeof(uint32_t), error);
    add_time_spent(run, VERIFYING, start_ns);
    return ok;
}

/* The iterations of a launch that is not measured. */
static uint32_t untimed_iterations(const Launch *launch) {
    return launch->iterations ? launch->iterations : 1;
}

static bool run_launch(Measurement *measurement, uint32_t iterations, Timing *timing, Error *error) {
    LaunchMeasurement *self = (LaunchMeasurement *)measurement, *warm_up = self->warm_up;
    send_heartbeat(self->launcher->run);
    if (warm_up && (iterations > 0 || self->launch.long_setup) &&
        !dispatch(warm_up, SAMPLING, untimed_iterations(&warm_up->launch), timing, error))
        return false;
    if (!poison_output(self, error) || !dispatch(self, SAMPLING, iterations, timing, error))
        return false;
    double start_ns = monotonic_ns();
    self->credit_ns += REPEAT_SHARE * timing->host_ns;
    bool right = iterations == 0 || verify(self, iterations, error);
    add_time_spent(self->launcher->run, VERIFYING, start_ns);
    return right;
}

static bool has_its_buffers(const Launch *launch, Error *error) {
    for (const Arg *arg = launch->args; arg < launch->args + MAX_ARGS; arg++)
        if (arg->kind == ARG_BUFFER && !buffer_exists(arg->buffer, error))
            return false;
    return true;
}

static bool reserve_output(Launcher *launcher, size_t work_items, Error *error) {
    ProbeRun *run = launcher->run;
    size_t bytes = work_items * sizeof(uint32_t);
    if (launcher->out && launcher->out->bytes >= bytes)
        return true;
    uint32_t *poison = ARENA_ARRAY(run->arena, uint32_t, work_items);
    for (size_t i = 0; i < work_items; i++)
        poison[i] = POISON;
    Buffer *larger = pool_allocate(launcher->buffers, (BufferRequest){bytes, bytes, poison});
    if (!buffer_exists(larger, error))
        return false;
    if (launcher->out)
        pool_release(launcher->buffers, launcher->out);
    launcher->out = larger;
    launcher->poison = poison;
    launcher->out_copy = ARENA_ARRAY(run->arena, uint32_t, work_items);
    return true;
}

/* Drivers abort or wrap around when a launch breaks a limit, so the harness enforces the limits itself. */
static bool fit_to_limits(Launcher *launcher, Launch *launch, const KernelInfo *info, Error *error) {
    while (launch->group_size > info->max_group_size && !launch->exact_groups &&
           launch->group_size % 2 == 0) {
        launch->group_size /= 2;
        launch->groups *= 2;
    }
    if (launch->group_size > info->max_group_size)
        return set_error(error, "it needs work-groups of %zu, and the kernel allows %zu", launch->group_size,
                         info->max_group_size);
    if (!has_its_buffers(launch, error))
        return false;
    double local_bytes = fmax(info->local_bytes, 0),
           available = bench_device(launcher->run->bench)->local_bytes;
    for (const Arg *arg = launch->args; arg < launch->args + MAX_ARGS; arg++)
        local_bytes += arg->kind == ARG_LOCAL ? arg->number : 0;
    if (local_bytes > available)
        return set_error(error, "it needs %.0f bytes of local memory, and the device has %.0f", local_bytes,
                         available);
    return reserve_output(launcher, work_item_count(launch), error);
}

static void bound_iterations(const ProbeRun *run, const Launch *launch, Measurement *measurement) {
    uint32_t fixed = launch->iterations;
    if (!fixed && run->tiny)
        fixed = launch->sufficient_iterations ? launch->sufficient_iterations : DEFAULT_TINY_ITERATIONS;
    uint32_t min = launch->min_iterations ? launch->min_iterations : 1;
    uint32_t max = MAX_PASSES / (launch->passes ? launch->passes : 1);
    if (launch->max_iterations && launch->max_iterations < max)
        max = launch->max_iterations;
    measurement->iterations = measurement->min_iterations = fixed ? fixed : min;
    measurement->max_iterations = fixed ? fixed : max > min ? max : min;
}

Measurement *launch_measurement(Launcher *launcher, const char *file, const Launch *launch, Error *error) {
    const ProbeRun *run = launcher->run;
    LaunchMeasurement *self = ARENA_NEW(run->arena, LaunchMeasurement);
    KernelInfo info;
    self->launcher = launcher;
    self->launch = *launch;
    if (launch->needs_warm_cache && run->tiny) {
        Launch first_run = *launch;
        first_run.needs_warm_cache = false;
        first_run.iterations = launch->sufficient_iterations;
        self->launch.warm_up = arena_copy(run->arena, &first_run, 1, sizeof first_run);
    }
    self->kernel = find_kernel(launcher->programs, file, launch->kernel, launch->options, &info, error);
    if (!self->kernel || !fit_to_limits(launcher, &self->launch, &info, error))
        return NULL;
    if (self->launch.warm_up) {
        self->warm_up = (LaunchMeasurement *)launch_measurement(launcher, file, self->launch.warm_up, error);
        if (!self->warm_up)
            return NULL;
    }
    self->measurement.run = run_launch;
    self->measurement.launch = &self->launch;
    self->measurement.work = launch->work * (double)work_item_count(launch);
    bound_iterations(run, launch, &self->measurement);
    return &self->measurement;
}

void launch_untimed(Launcher *launcher, const char *file, const Launch *launch) {
    Error error;
    Timing timing;
    if (!has_its_buffers(launch, &error))
        return;
    LaunchMeasurement *self = (LaunchMeasurement *)launch_measurement(launcher, file, launch, &error);
    uint32_t iterations = untimed_iterations(launch);
    send_heartbeat(launcher->run);
    if (!self || !poison_output(self, &error) || !dispatch(self, FILLING, iterations, &timing, &error) ||
        !verify(self, iterations, &error))
        fail_probe(launcher->run, &error);
}
