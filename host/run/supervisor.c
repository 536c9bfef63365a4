#include "host/run/supervisor.h"

#include "host/analysis/analyze.h"
#include "host/base/embedded.h"
#include "host/base/text.h"
#include "host/os/process.h"

#include <math.h>

Report *report_start(const Job *job) {
    Report *report = report_new();
    report->tool = (Tool){.version = warpgauge_version, .commit = warpgauge_commit};
    report->device = job->device->device;
    report->run = (Run){.started = time_stamp(report->arena, "%Y-%m-%dT%H:%M:%SZ"),
                        .effort = job->settings->effort,
                        .seed = job->settings->seed};
    return report;
}

/* A resumed run may bring other options than the report was begun with. */
static void record_options(const Job *job, Report *report) {
    const Settings *settings = job->settings;
    const Device *device = &job->device->device;
    Run *run = &report->run;
    const char *sampling = describe_sampling(report->arena, settings);
    if (!text_mentions(run->sampling, sampling))
        run->sampling = run->sampling
                            ? arena_format(report->arena, "%s After resuming: %s", run->sampling, sampling)
                            : sampling;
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
           suite_probe(job->settings->suite, record->id);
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
    analyze_report(job->settings->suite, report);
}

static void sum_up_and_save(const Job *job, Report *report, double wall_seconds, Checkpoint checkpoint) {
    sum_up(job, report, wall_seconds);
    checkpoint.save(checkpoint.context, report);
}

HealthCheck try_device(Arena *arena, const Job *job) {
    Progress silent = progress_start(1, true);
    const ProbeRecord *record = run_in_worker(arena, job, NULL, &silent);
    if (!probe_failed(record))
        return (HealthCheck){0};
    const Device *device = &job->device->device;
    const char *cure =
        !text_mentions(record->reason, "clBuildProgram") ? ""
        : text_mentions(device->vendor, "nvidia") || text_mentions(device->platform, "nvidia")
            ? "; NVIDIA's compiler needs libnvidia-nvvm and libnvidia-ptxjitcompiler of the driver's own "
              "version, which containers often lack"
            : "; the driver's compiler is missing or broken, so reinstall the driver";
    return (HealthCheck){arena_format(arena, "cannot run even a trivial kernel: %s%s", record->reason, cure),
                         .ran = record->status == PROBE_WRONG_OUTPUT};
}

HealthCheck supervise(const Job *job, Report *report, Checkpoint checkpoint, bool quiet) {
    size_t pending = 0;
    FOR_EACH (ProbeRecord, record, report->probes)
        pending += is_pending(job, record);
    Progress progress = progress_start(pending, quiet);
    double earlier_seconds = fmax(report->run.wall_seconds, 0);
    record_options(job, report);
    sum_up_and_save(job, report, earlier_seconds, checkpoint);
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
        *record =
            *run_in_worker(report->arena, job, suite_probe(job->settings->suite, record->id), &progress);
        progress_end_probe(&progress, record);
        if (record->status == PROBE_NOT_RUN)
            continue;
        sum_up_and_save(job, report, earlier_seconds + (monotonic_ns() - progress.start_ns) / 1e9,
                        checkpoint);
        /* After the last probe, it is only worth telling an error in the set-up from one in the probe. */
        if (progress.done < pending ? probe_failed(record) : record->status == PROBE_ERROR)
            health = try_device(report->arena, job);
    }
    sum_up(job, report, earlier_seconds + (monotonic_ns() - progress.start_ns) / 1e9);
    return health;
}
