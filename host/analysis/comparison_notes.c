/* These notes say what a reader should know before trusting a comparison. None of them fails the gate. */
#include "host/analysis/comparison.h"
#include "host/base/text.h"

#include <math.h>

enum { ADVISED_BASELINES = 3, PROPERTIES = 6 };

/* Comparable reports agree on each of these. A value is NULL if it is not known. */
typedef struct {
    struct {
        const char *name, *value;
    } items[PROPERTIES];
} RunProperties;

static RunProperties properties_of(Arena *arena, const Report *report) {
    const Device *device = &report->device;
    const char *platform = device->platform ? device->platform : "its platform";
    double compute_units = device->compute_units;
    return (RunProperties){{
        {"device",
         arena_format(arena, "%s on %s%s", device->name, platform, device->simulated ? ", simulated" : "")},
        {"driver", device->driver},
        {"compute unit count", isnan(compute_units) ? NULL : arena_format(arena, "%g", compute_units)},
        {"effort", effort_names[report->run.effort]},
        {"timer", timer_names[report->run.timer]},
        {"warpgauge version", report->tool.version},
    }};
}

static void add_property_notes(Arena *arena, Comparison *comparison, Baselines baselines,
                               const Report *current) {
    RunProperties properties = properties_of(arena, current);
    for (size_t i = 0; i < PROPERTIES; i++) {
        const char *now = properties.items[i].value;
        FOR_EACH (const Report, baseline, baselines) {
            const char *then = properties_of(arena, baseline).items[i].value;
            if (text_equal(then, now))
                continue;
            LIST_ADD(arena, comparison->notes,
                     arena_format(arena, "the %s differs: %s in a baseline, %s now", properties.items[i].name,
                                  then ? then : "unknown", now ? now : "unknown"));
            break;
        }
    }
}

static void add_probe_notes(Arena *arena, Comparison *comparison, Baselines baselines,
                            const ProbeRecord *now) {
    bool worked = false;
    bool other_kernel = false;
    bool other_settings = false;
    FOR_EACH (const Report, baseline, baselines) {
        const ProbeRecord *then = report_probe(baseline, now->id);
        if (!then || then->status != PROBE_OK)
            continue;
        worked = true;
        other_kernel |= !text_equal(then->kernel_hash, now->kernel_hash);
        other_settings |= !text_equal(then->settings, now->settings);
    }
    if (other_kernel && now->status == PROBE_OK)
        LIST_ADD(arena, comparison->notes,
                 arena_format(arena, "the kernel of %s differs from a baseline's", now->id));
    if (other_settings && now->status == PROBE_OK)
        LIST_ADD(arena, comparison->notes,
                 arena_format(arena, "the --set values of %s differ from a baseline's", now->id));
    if (!worked && probe_failed(now))
        LIST_ADD(arena, comparison->notes,
                 arena_format(arena, "%s failed, but worked in no baseline either", now->id));
}

void comparison_add_notes(Arena *arena, Comparison *comparison, Baselines baselines, const Report *current) {
    add_property_notes(arena, comparison, baselines, current);
    FOR_EACH (ProbeRecord, probe, current->probes)
        add_probe_notes(arena, comparison, baselines, probe);
    bool disturbed = false;
    bool incomplete = false;
    FOR_EACH (const Report, baseline, baselines) {
        disturbed |= baseline->run.disturbed;
        incomplete |= !baseline->run.complete;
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
            LIST_ADD(arena, comparison->notes, caveats[i].text);
}
