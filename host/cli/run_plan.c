#include "host/cli/run_plan.h"

#include "bench/registry.h"
#include "host/base/texts.h"
#include "host/cli/destination.h"
#include "host/cli/device_choice.h"
#include "host/os/files.h"
#include "host/os/process.h"
#include "host/report/identity.h"
#include "host/report/json.h"
#include "host/report/text_file.h"

#include <math.h>
#include <string.h>

enum { DEFAULT_SEED = 1, MAX_TAGS = 100 };

/* A resumed report supplies the defaults, as far as its values are valid. */
static bool read_settings(const Arguments *arguments, const Report *earlier, Run *settings, Error *error) {
    Run base = earlier ? earlier->run
                       : (Run){.effort = EFFORT_STANDARD, .seed = DEFAULT_SEED, .max_memory_bytes = NAN};
    int timer = base.timer_asked ? name_index(timer_names, base.timer_asked) : -1;
    double seed = base.seed >= 0 && base.seed <= UINT32_MAX ? base.seed : DEFAULT_SEED;
    double samples = base.samples >= 1 && base.samples <= MAX_SAMPLES ? base.samples : NAN;
    *settings = (Run){
        .effort = (Effort)argument_choice(arguments, "effort", (int)base.effort),
        .timer = (Timer)argument_choice(arguments, "timer", timer < 0 ? TIMER_AUTO : timer),
        .seed = floor(argument_number(arguments, "seed", seed)),
        .samples = floor(argument_number(arguments, "samples", samples)),
        .max_memory_bytes = argument_number(arguments, "max-memory",
                                            base.max_memory_bytes >= 0 ? base.max_memory_bytes : NAN),
    };
    if (earlier && (settings->effort != base.effort || settings->seed != base.seed))
        return set_error(
            error, "the report was begun with --effort %s --seed %.0f, and --resume cannot change those",
            effort_names[base.effort], base.seed);
    FOR_EACH (const char, assignment, text_split(arguments->arena, base.overrides, ";"))
        if (!settings_override(arguments->arena, all_probes, settings, assignment, error))
            return set_error(error, "the report was begun with %s", error->message);
    FOR_EACH (const char, assignment, argument_all(arguments, "set"))
        if (!settings_override(arguments->arena, all_probes, settings, assignment, error))
            return false;
    return true;
}

static bool read_tags(const Arguments *arguments, Tags *tags, Error *error) {
    FOR_EACH (const char, pair, argument_all(arguments, "tag")) {
        const char *equals = strchr(pair, '=');
        const char *key = arena_format(arguments->arena, "%.*s", equals ? (int)(equals - pair) : 0, pair);
        if (!*key)
            return set_error(error, "--tag %s: expected KEY=VALUE, such as commit=4f2a9c1", pair);
        if (find_stray_byte(pair))
            return set_error(error, "--tag %s: a report is UTF-8, and this is not", pair);
        if (tag_get(*tags, key) && !text_equal(tag_get(*tags, key), equals + 1))
            return set_error(error, "--tag %s is given two values", key);
        tag_set(arguments->arena, tags, key, equals + 1);
    }
    return tags->count <= MAX_TAGS || set_error(error, "a run takes at most %d tags", MAX_TAGS);
}

static ExitStatus status_of(const Report *report, const ProbeRecord *failed_check) {
    bool any_worked = false, any_failed = false;
    FOR_EACH (ProbeRecord, record, report->probes) {
        any_worked |= record->status == PROBE_OK;
        any_failed |= probe_failed(record);
    }
    FOR_EACH (VariantRecord, variant, report->job.variants)
        any_failed |= status_is_failure(variant->status);
    /* A prerequisite that fails only costs some findings, unless it shows that the device miscomputes. */
    FOR_EACH (ProbeRecord, record, report->prerequisites)
        any_failed |= record->status == PROBE_WRONG_OUTPUT;
    if (interrupted() && !report->run.complete)
        return EXIT_INTERRUPTED;
    if (failed_check && failed_check->status != PROBE_WRONG_OUTPUT && !any_worked)
        return EXIT_NO_DEVICE;
    /* A budget may have been too small for even one probe. */
    return any_failed || (!any_worked && !report->run.complete) ? EXIT_PROBE_FAILED : EXIT_DONE;
}

/* One device's run, checked as far as it can be before anything is measured. */
typedef struct {
    Job job;
    const char *path; /* NULL for a new file. */
    Report *earlier;  /* What --resume completes. */
} RunPlan;
typedef LIST_OF(RunPlan) RunPlans;

/* With --resume, a file that is not there yet just starts a new run, so one command serves a job that is
 * restarted. */
static bool load_earlier(const Arguments *arguments, RunPlan *plan, Error *error) {
    if (!argument_given(arguments, "resume") || !file_exists(plan->path))
        return true;
    plan->earlier = report_load(plan->path, error);
    if (!plan->earlier)
        return false;
    if (plan->earlier->job.name)
        return set_error(error, "%s is the report of a kernel job, which cannot be resumed", plan->path);
    const Device *then = &plan->earlier->device, *now = &plan->job.target.device;
    if (text_equal(then->clock_source, CLOCK_FROM_USER) && !argument_given(arguments, "clock")) {
        plan->job.target.device.clock_hz = then->clock_hz;
        plan->job.target.device.clock_source = then->clock_source;
    }
    const char *difference =
        card_difference(arguments->arena, plan->earlier, now, host_name(arguments->arena));
    if (device_same(then, now) && difference)
        return set_error(error,
                         "cannot resume on another card: %s was begun on %s. Choose that card with --device, "
                         "or start a new report",
                         plan->path, difference);
    return (device_same(then, now) && text_equal(then->driver, now->driver)) ||
           set_error(error,
                     "cannot resume on a different device or driver: %s is of %s (driver %s), and this is %s "
                     "(driver %s)",
                     plan->path, then->name, text_or(then->driver, "unknown"), now->name,
                     text_or(now->driver, "unknown"));
}

static bool prepare_plan(const Arguments *arguments, size_t index, RunPlan *plan, Error *error) {
    Device *device = &plan->job.target.device;
    if (argument_given(arguments, "clock")) {
        device->clock_hz = argument_number(arguments, "clock", NAN);
        device->clock_source = CLOCK_FROM_USER;
    }
    if (argument_given(arguments, "record-host"))
        device->host = host_name(arguments->arena);
    const char *pattern = argument_text(arguments, "output", NULL);
    plan->path = pattern ? destination_path(arguments->arena, pattern, index, device) : NULL;
    return (!plan->path || file_check_writable(plan->path, error)) && load_earlier(arguments, plan, error) &&
           (!plan->path || plan->earlier || destination_check(arguments->arena, plan->path, error)) &&
           read_settings(arguments, plan->earlier, &plan->job.settings, error);
}

static ExitStatus plan_runs(const Arguments *arguments, const Measurer *measurer, RunPlans *plans) {
    ChosenDevices devices = {0};
    ExitStatus status = choose_devices(arguments, &devices);
    if (status != EXIT_DONE)
        return status;
    const char *pattern = argument_text(arguments, "output", NULL);
    if (devices.count > 1 && pattern && !strstr(pattern, "{device}"))
        return complain(EXIT_USAGE,
                        "each of the %zu devices needs a file of its own: put {device} into --output",
                        devices.count);
    FOR_EACH (ChosenDevice, device, devices) {
        RunPlan *plan = LIST_ADD(arguments->arena, *plans, ARENA_NEW(arguments->arena, RunPlan));
        plan->job = (Job){TASK_MEASURE, device->listed,
                          .deadline_seconds = argument_number(arguments, "deadline", NAN)};
        Error error;
        if (!prepare_plan(arguments, device->index, plan, &error) ||
            (measurer->accepts &&
             !measurer->accepts(measurer->context, &plan->job.target.device, plan->path, &error)))
            return complain(EXIT_USAGE, "%s", error.message);
    }
    return EXIT_DONE;
}

static ExitStatus measure(const Arguments *arguments, const Measurer *measurer, const RunPlan *plan,
                          Tags tags) {
    bool quiet = argument_given(arguments, "quiet");
    Destination destination;
    Error error;
    if (!destination_open(&destination, arguments->arena, plan->path, &error))
        return complain(EXIT_USAGE, "%s", error.message);
    destination.holds_earlier_file &= !plan->earlier;
    Report *report = plan->earlier ? plan->earlier : report_start(&plan->job);
    FOR_EACH (Tag, tag, tags)
        tag_set(report->arena, &report->run.tags, tag->key, tag->value);
    if (!plan->earlier)
        report->run.card_hash = card_hash(report->arena, &report->run, &report->device);
    if (!report->device.host)
        report->device.uuid = NULL;
    if (!quiet)
        notify("measuring %s%s", report->device.name,
               report->device.class == CLASS_GPU ? "" : ", which is not a GPU");
    catch_interrupts();
    const ProbeRecord *failed_check =
        measurer->measure(measurer->context, &plan->job, report, plan->earlier != NULL,
                          (Checkpoint){destination_checkpoint, &destination});
    ExitStatus status =
        destination_finish(&destination, report, quiet) ? status_of(report, failed_check) : EXIT_USAGE;
    if (failed_check)
        notify("the run ended, because %s %s", report->device.name, failed_check->reason);
    if (!plan->earlier)
        report_free(report);
    return status;
}

/* One device's failure does not stop the others. The first failure is the status, unless the run is
 * interrupted. */
static ExitStatus measure_each(const Arguments *arguments, const Measurer *measurer, RunPlans plans,
                               Tags tags) {
    ExitStatus overall = EXIT_DONE;
    FOR_EACH (RunPlan, plan, plans) {
        ExitStatus status = interrupted() ? EXIT_INTERRUPTED : measure(arguments, measurer, plan, tags);
        if (overall == EXIT_DONE || status == EXIT_INTERRUPTED)
            overall = status;
    }
    return overall;
}

ExitStatus measure_devices(const Arguments *arguments, const Measurer *measurer) {
    Run settings;
    Tags tags = {0};
    Error error;
    /* The settings are checked first, so that bad usage is reported even where there is no device. */
    if (!read_settings(arguments, NULL, &settings, &error) || !read_tags(arguments, &tags, &error))
        return complain(EXIT_USAGE, "%s", error.message);
    RunPlans plans = {0};
    ExitStatus status = plan_runs(arguments, measurer, &plans);
    if (status == EXIT_DONE)
        status = measure_each(arguments, measurer, plans, tags);
    FOR_EACH (RunPlan, plan, plans)
        report_free(plan->earlier);
    return status;
}
