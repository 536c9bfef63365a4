/* These notes say what a reader should know before trusting a comparison. None of them fails the gate. */
#include "host/analysis/comparison.h"
#include "host/analysis/setup.h"

enum { ADVISED_BASELINES = 3 };

static void add_probe_notes(Arena *arena, Texts *notes, Texts *other_kernels, StoredRuns baselines,
                            const ProbeRecord *now) {
    bool worked = false, other_kernel = false, other_settings = false;
    FOR_EACH (const StoredRun, baseline, baselines) {
        const ProbeRecord *then = report_probe(baseline->report, now->id);
        if (!then || then->status != PROBE_OK)
            continue;
        worked = true;
        other_kernel |= !text_equal(then->kernel_hash, now->kernel_hash);
        other_settings |= !text_equal(then->settings, now->settings);
    }
    if (other_kernel && now->status == PROBE_OK)
        LIST_ADD(arena, *other_kernels, text_equal(now->id, JOB_PROBE) ? "the job" : now->id);
    if (other_settings && now->status == PROBE_OK)
        texts_add(arena, notes, "the --set values of %s differ from a baseline's", now->id);
    if (!worked && probe_failed(now))
        texts_add(arena, notes, "%s failed, but worked in no baseline either", now->id);
}

Texts comparison_notes(Arena *arena, StoredRuns baselines, const Report *current) {
    Texts notes = {0}, other_kernels = {0}, noted = {0};
    FOR_EACH (const StoredRun, baseline, baselines) {
        Differences differences = setup_differences(arena, baseline->report, current);
        FOR_EACH (const Difference, difference, differences)
            if (!texts_contain(noted, difference->what)) {
                LIST_ADD(arena, noted, difference->what);
                texts_add(arena, &notes, "the %s differs: %s in a baseline, %s now", difference->what,
                          text_or(difference->before, "unknown"), text_or(difference->after, "unknown"));
            }
    }
    FOR_EACH (ProbeRecord, probe, current->probes)
        add_probe_notes(arena, &notes, &other_kernels, baselines, probe);
    if (other_kernels.count > 0)
        texts_add(arena, &notes, "the kernel of %s differs from a baseline's",
                  texts_joined(arena, other_kernels, ", "));
    bool disturbed = false, incomplete = false;
    FOR_EACH (const StoredRun, baseline, baselines) {
        disturbed |= baseline->report->run.disturbed;
        incomplete |= !baseline->report->run.complete;
    }
    const struct {
        bool applies;
        const char *text;
    } caveats[] = {
        {current->device.simulated, "the device is simulated"},
        {current->run.disturbed, "the new run was disturbed, which widens the noise"},
        {disturbed, "a baseline run was disturbed, which widens the noise"},
        {!current->run.complete, "the new run is incomplete"},
        {incomplete, "a baseline run is incomplete"},
        {baselines.count == 1,
         "one run understates the noise between runs, so expect false alarms; give three or more baselines"},
        {baselines.count > 1 && baselines.count < ADVISED_BASELINES,
         "two baselines say little about the noise between runs; give three or more"},
    };
    for (size_t i = 0; i < COUNT_OF(caveats); i++)
        if (caveats[i].applies)
            LIST_ADD(arena, notes, caveats[i].text);
    return notes;
}
