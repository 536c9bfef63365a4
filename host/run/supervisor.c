#include "host/run/supervisor.h"

#include "host/analysis/analyze.h"
#include "host/base/embedded.h"
#include "host/os/child.h"
#include "host/os/files.h"
#include "host/os/process.h"
#include "host/run/progress.h"

#include <math.h>
#include <stdlib.h>

/* This is longer than any one compilation or launch, except on a simulator, which may call itself a GPU. */
static const double SILENCE_SECONDS = 60;

/* ---- One worker ---- */

static bool receive(void *context, char tag, const char *text) {
    Progress *progress = context;
    if (tag == MESSAGE_PROGRESS) {
        draw_bar(progress, strtod(text, NULL));
        return false;
    }
    ProbeRecord *record = decode_message(progress->arena, &probe_layout, text);
    if (record)
        progress->record = record;
    return record && tag == MESSAGE_RESULT;
}

/* After a crash or a time-out the record holds what the worker had sent, and after an interrupt its status is
 * PROBE_NOT_RUN. */
static ProbeRecord *run_in_worker(Job job, const Probe *probe, Progress *progress) {
    Arena *arena = progress->arena;
    job.probe = probe;
    ProbeRecord *not_run = probe_record_new(arena, probe ? probe->id : HARNESS_ID);
    progress->record = not_run;
    draw_bar(progress, 0);
    bool may_be_simulated = job.settings.effort == EFFORT_TINY && job.target.device.class != CLASS_CPU;
    double deadline_seconds =
        job.deadline_seconds > 0 ? job.deadline_seconds : sampling_rule(&job.settings).deadline_seconds;
    Child child = {encode_job(arena, &job), receive, progress, deadline_seconds,
                   may_be_simulated ? NAN : SILENCE_SECONDS};
    Error error;
    if (child_supervise(&child, &error))
        return progress->record;
    if (error.kind == ERROR_INTERRUPTED)
        return not_run;
    progress->record->status = error.kind == ERROR_TIMED_OUT ? PROBE_TIMED_OUT : PROBE_CRASHED;
    progress->record->reason = arena_format(arena, "its worker %s", error.message);
    return progress->record;
}

const ProbeRecord *check_health(Arena *arena, const Job *job) {
    ProbeRecord *record = run_in_worker(*job, NULL, &(Progress){arena});
    if (!probe_failed(record))
        return NULL;
    record->reason = arena_format(arena, "cannot run even a trivial kernel: %s", record->reason);
    return record;
}

/* ---- The whole run ---- */

Report *report_start(const Job *job) {
    Report *report = report_new();
    report->tool = (Tool){.version = warpgauge_version, .commit = warpgauge_commit};
    report->device = job->target.device;
    report->run = job->settings;
    report->run.started = time_stamp(report->arena, "%Y-%m-%dT%H:%M:%SZ");
    return report;
}

/* A resumed run may bring other options than the report was begun with. Of those that it may change, only the
 * number of samples alters the sampling rule. */
static void record_options(const Job *job, Report *report) {
    const Run *settings = &job->settings;
    Run *run = &report->run;
    const char *sampling = describe_sampling(report->arena, settings);
    if (!run->sampling)
        run->sampling = sampling;
    else if (fmax(run->samples, 0) != fmax(settings->samples, 0))
        run->sampling = arena_format(report->arena, "%s After resuming: %s", run->sampling, sampling);
    run->max_memory_bytes = settings->max_memory_bytes;
    run->samples = settings->samples;
    run->timer_asked = settings->timer == TIMER_AUTO ? NULL : timer_names[settings->timer];
    run->overrides = settings->overrides;
    if (text_equal(job->target.device.clock_source, "user")) {
        report->device.clock_hz = job->target.device.clock_hz;
        report->device.clock_source = "user";
    }
}

static bool is_pending(ProbeSuite suite, const ProbeRecord *record) {
    return record->status != PROBE_OK && record->status != PROBE_SKIPPED && suite_probe(suite, record->id);
}

static void sum_up(ProbeSuite suite, Report *report, double wall_seconds) {
    report->run.complete = true;
    report->run.timer = TIMER_EVENTS;
    report->run.wall_seconds = wall_seconds;
    FOR_EACH (ProbeRecord, record, report->probes) {
        report->run.complete &= record->status != PROBE_NOT_RUN;
        if (record->timer == TIMER_HOST)
            report->run.timer = TIMER_HOST;
    }
    analyze_report(suite, report);
}

const ProbeRecord *supervise(ProbeSuite suite, const Job *job, Report *report, Checkpoint checkpoint,
                             bool quiet) {
    bool terminal = file_is_terminal(stderr);
    Progress progress = {report->arena, !quiet && terminal, !quiet && !terminal, .start_ns = monotonic_ns()};
    FOR_EACH (ProbeRecord, record, report->probes)
        progress.total += is_pending(suite, record);
    double earlier_seconds = fmax(report->run.wall_seconds, 0);
    record_options(job, report);
    sum_up(suite, report, earlier_seconds);
    checkpoint.save(checkpoint.context, report);
    const ProbeRecord *failed_check = NULL;
    FOR_EACH (ProbeRecord, record, report->probes) {
        if (!is_pending(suite, record) || interrupted())
            continue;
        if (failed_check) {
            *record = *probe_record_new(report->arena, record->id);
            record->reason = arena_format(report->arena, "the device %s", failed_check->reason);
            continue;
        }
        double start_ns = monotonic_ns();
        *record = *run_in_worker(*job, suite_probe(suite, record->id), &progress);
        end_probe(&progress, record, start_ns);
        if (record->status == PROBE_NOT_RUN)
            continue;
        sum_up(suite, report, earlier_seconds + (monotonic_ns() - progress.start_ns) / 1e9);
        checkpoint.save(checkpoint.context, report);
        /* After the last probe, a health check only serves to tell a broken set-up from a probe's error. */
        if (progress.done < progress.total ? probe_failed(record) : record->status == PROBE_ERROR)
            failed_check = check_health(report->arena, job);
    }
    sum_up(suite, report, earlier_seconds + (monotonic_ns() - progress.start_ns) / 1e9);
    return failed_check;
}
