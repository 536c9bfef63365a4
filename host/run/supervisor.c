#include "host/run/supervisor.h"

#include "host/analysis/analyze.h"
#include "host/base/embedded.h"
#include "host/os/process.h"
#include "host/run/progress.h"
#include "host/run/protocol.h"

#include <math.h>
#include <stdlib.h>

/* This is longer than any one compilation or launch, except on a simulator, which may call itself a GPU. */
static const double SILENCE_SECONDS = 60;

/* ---- One worker ---- */

typedef struct {
    Arena *arena;
    Progress *progress;
    ProbeRecord *record;
    ErrorKind cause; /* Why the probe failed, if the worker said. */
} WorkerReply;

static bool receive(void *context, char tag, const char *text) {
    WorkerReply *reply = context;
    ProbeRecord *record = NULL;
    if (tag == MESSAGE_PROGRESS)
        progress_draw(reply->progress, strtod(text, NULL));
    else if (tag == MESSAGE_CAUSE)
        reply->cause = (ErrorKind)strtol(text, NULL, 10);
    else
        record = decode_record(reply->arena, text);
    if (record)
        reply->record = record;
    return record && tag == MESSAGE_RESULT;
}

/* The reply always has a record. After a crash or a time-out it holds what the worker had sent, and after an
 * interrupt its status is PROBE_NOT_RUN. */
static WorkerReply run_in_worker(Arena *arena, Job job, const Probe *probe, Progress *progress) {
    job.probe = probe;
    ProbeRecord *not_run = probe_record_new(arena, probe ? probe->id : HARNESS_ID);
    WorkerReply reply = {arena, progress, not_run};
    bool may_be_simulated = job.settings.effort == EFFORT_TINY && job.target.device.class != CLASS_CPU;
    Child child = {.job = encode_job(arena, &job),
                   .receive = receive,
                   .context = &reply,
                   .deadline_seconds = sampling_rule(&job.settings).deadline_seconds,
                   .silence_seconds = may_be_simulated ? NAN : SILENCE_SECONDS};
    Error error;
    if (child_supervise(&child, &error))
        return reply;
    if (error.kind == ERROR_INTERRUPTED)
        return (WorkerReply){.record = not_run};
    reply.record->status = error.kind == ERROR_TIMED_OUT ? PROBE_TIMED_OUT : PROBE_CRASHED;
    reply.record->reason = arena_format(arena, "its worker %s", error.message);
    return reply;
}

static const char *cure_for_failed_build(const Device *device) {
    if (text_mentions(device->vendor, "nvidia") || text_mentions(device->platform, "nvidia"))
        return "; NVIDIA's compiler needs libnvidia-nvvm and libnvidia-ptxjitcompiler of the driver's own "
               "version, which containers often lack";
    return "; the driver's compiler is missing or broken, so reinstall the driver";
}

HealthCheck check_health(Arena *arena, const Job *job) {
    Progress silent = progress_start(1, true);
    WorkerReply reply = run_in_worker(arena, *job, NULL, &silent);
    if (!probe_failed(reply.record))
        return (HealthCheck){0};
    const char *cure = reply.cause == ERROR_BUILD ? cure_for_failed_build(&job->target.device) : "";
    return (HealthCheck){
        arena_format(arena, "cannot run even a trivial kernel: %s%s", reply.record->reason, cure),
        .ran = reply.record->status == PROBE_WRONG_OUTPUT};
}

/* ---- The whole run ---- */

Report *report_start(const Job *job) {
    Report *report = report_new();
    report->tool = (Tool){.version = warpgauge_version, .commit = warpgauge_commit};
    report->device = job->target.device;
    report->run = (Run){.started = time_stamp(report->arena, "%Y-%m-%dT%H:%M:%SZ"),
                        .effort = job->settings.effort,
                        .seed = job->settings.seed};
    return report;
}

/* A resumed run may bring other options than the report was begun with. Of those that it may change, only the
 * number of samples alters the sampling rule. */
static void record_options(const Job *job, Report *report) {
    const Settings *settings = &job->settings;
    const Device *device = &job->target.device;
    Run *run = &report->run;
    const char *sampling = describe_sampling(report->arena, settings);
    if (!run->sampling)
        run->sampling = sampling;
    else if (fmax(run->samples, 0) != (double)settings->samples)
        run->sampling = arena_format(report->arena, "%s After resuming: %s", run->sampling, sampling);
    run->max_memory_bytes = settings->max_memory_bytes;
    run->samples = settings->samples ? (double)settings->samples : NAN;
    run->timer_asked = settings->timer == TIMER_AUTO ? NULL : timer_names[settings->timer];
    run->overrides = describe_overrides(report->arena, settings, NULL);
    if (text_equal(device->clock_source, "user")) {
        report->device.clock_hz = device->clock_hz;
        report->device.clock_source = device->clock_source;
    }
}

void report_plan_probe(Report *report, const Probe *probe) {
    if (!report_probe(report, probe->id))
        LIST_ADD(report->arena, report->probes, probe_record_new(report->arena, probe->id));
}

static bool is_pending(const Job *job, const ProbeRecord *record) {
    return record->status != PROBE_OK && record->status != PROBE_SKIPPED &&
           suite_probe(job->settings.suite, record->id);
}

static void sum_up(const Job *job, Report *report, double wall_seconds) {
    report->run.complete = true;
    report->run.timer = TIMER_EVENTS;
    report->run.wall_seconds = wall_seconds;
    FOR_EACH (ProbeRecord, record, report->probes) {
        report->run.complete &= record->status != PROBE_NOT_RUN;
        if (record->timer == TIMER_HOST)
            report->run.timer = TIMER_HOST;
    }
    analyze_report(job->settings.suite, report);
}

HealthCheck supervise(const Job *job, Report *report, Checkpoint checkpoint, bool quiet) {
    size_t pending = 0;
    FOR_EACH (ProbeRecord, record, report->probes)
        pending += is_pending(job, record);
    Progress progress = progress_start(pending, quiet);
    double earlier_seconds = fmax(report->run.wall_seconds, 0);
    record_options(job, report);
    sum_up(job, report, earlier_seconds);
    checkpoint.save(checkpoint.context, report);
    HealthCheck health = {0};
    FOR_EACH (ProbeRecord, record, report->probes) {
        if (!is_pending(job, record) || interrupted())
            continue;
        if (health.error) {
            *record = *probe_record_new(report->arena, record->id);
            record->reason = arena_format(report->arena, "the device %s", health.error);
            continue;
        }
        progress_begin_probe(&progress, record->id);
        const Probe *probe = suite_probe(job->settings.suite, record->id);
        *record = *run_in_worker(report->arena, *job, probe, &progress).record;
        progress_end_probe(&progress, record);
        if (record->status == PROBE_NOT_RUN)
            continue;
        sum_up(job, report, earlier_seconds + (monotonic_ns() - progress.start_ns) / 1e9);
        checkpoint.save(checkpoint.context, report);
        /* After the last probe, a health check only serves to tell a broken set-up from a probe's error. */
        if (progress.done < pending ? probe_failed(record) : record->status == PROBE_ERROR)
            health = check_health(report->arena, job);
    }
    sum_up(job, report, earlier_seconds + (monotonic_ns() - progress.start_ns) / 1e9);
    return health;
}
