#include "host/cli/stored_runs.h"

#include "host/analysis/patterns.h"
#include "host/os/files.h"
#include "host/report/identity.h"
#include "host/report/json.h"

/* This is half of the 10% slowdown that a quiet device should reveal. */
static const double DEFAULT_THRESHOLD_PERCENT = 5;

double threshold_of(const Arguments *arguments) {
    return argument_number(arguments, "threshold", DEFAULT_THRESHOLD_PERCENT) / 100;
}

/* Samples are nearly all of a report, so without them a year of runs fits in memory. */
static const Report *load_findings(Arena *arena, const char *path, Error *error) {
    Report *whole = report_load(path, error);
    if (!whole)
        return NULL;
    Report kept = {arena,
                   .tool = whole->tool,
                   .run = whole->run,
                   .device = whole->device,
                   .job = whole->job,
                   .findings = whole->findings};
    FOR_EACH (VariantRecord, variant, kept.job.variants)
        variant->simulated_counts = (LineCounts){0};
    FOR_EACH (ProbeRecord, probe, whole->probes)
        LIST_ADD_COPY(whole->arena, kept.probes,
                      (ProbeRecord){probe->id, .status = probe->status, .reason = probe->reason,
                                    .kernel_hash = probe->kernel_hash, .settings = probe->settings,
                                    .facts = probe->facts});
    const Report *copy = layout_copy(arena, &report_layout, &kept);
    report_free(whole);
    return copy;
}

bool load_runs(const Arguments *arguments, StoredRuns *runs, Error *error) {
    Arena *arena = arguments->arena;
    const Report *last = NULL;
    FOR_EACH (const char, path, arguments->operands) {
        last = load_findings(arena, path, error);
        if (!last)
            return false;
        LIST_ADD_COPY(arena, *runs, (StoredRun){path, last});
    }
    Texts names = {0};
    FOR_EACH (const StoredRun, run, *runs) {
        const Device *device = &run->report->device;
        if (last && !device_same(device, &last->device) &&
            !argument_given(arguments, "allow-different-device"))
            return set_error(
                error,
                "%s is from a different device: %s, not %s; --allow-different-device compares them anyway",
                run->path, device_text(arena, device), device_text(arena, &last->device));
        if (last && run->report->job.name && last->job.name &&
            !text_equal(run->report->job.name, last->job.name))
            return set_error(error, "%s is of another job: '%s', not '%s'", run->path, run->report->job.name,
                             last->job.name);
        FOR_EACH (Finding, finding, run->report->findings)
            LIST_ADD(arena, names, finding->id);
        FOR_EACH (ProbeRecord, probe, run->report->probes)
            LIST_ADD(arena, names, probe->id);
    }
    return patterns_check(arena, argument_items(arguments, "select"), names,
                          "the reports have no probe or finding", error);
}

static bool same_findings(const Report *a, const Report *b) {
    for (size_t i = 0; i < a->findings.count && i < b->findings.count; i++) {
        const Finding *first = a->findings.items[i], *second = b->findings.items[i];
        if (first->state != second->state || (first->state == MEASURED && first->value != second->value))
            return false;
    }
    return a->findings.count == b->findings.count;
}

bool same_report_file(const StoredRun *a, const StoredRun *b) {
    return file_same(a->path, b->path);
}

/* Two runs never start in the same second and also take equally long. */
bool same_run(const StoredRun *a, const StoredRun *b) {
    const Run *first = &a->report->run, *second = &b->report->run;
    return text_equal(first->started, second->started) && same_findings(a->report, b->report) &&
           (first->wall_seconds == second->wall_seconds || same_report_file(a, b));
}

StoredRuns distinct_runs(Arena *arena, StoredRuns runs, SameRun *same) {
    StoredRuns distinct = {0};
    FOR_EACH (const StoredRun, run, runs) {
        size_t i = 0;
        while (i < distinct.count && !same(distinct.items[i], run))
            i++;
        if (i < distinct.count)
            notify("%s is the same run as %s, so it counts once", run->path, distinct.items[i]->path);
        else
            LIST_ADD(arena, distinct, run);
    }
    return distinct;
}
