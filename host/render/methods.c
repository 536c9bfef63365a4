#include "host/render/methods.h"

#include "host/render/wording.h"

#include <string.h>

static const char *tool_sentence(const ReportSet *set) {
    Arena *arena = set->arena;
    Texts versions = {0};
    FOR_EACH (DeviceResults, results, set->devices) {
        const Tool *tool = &results->report->tool;
        texts_add_once(arena, &versions,
                       arena_format(arena, "%s (commit %s)", text_or(tool->version, "of unknown version"),
                                    text_or(tool->commit, "unknown")));
    }
    return arena_format(arena, "The figures come from warpgauge %s.", texts_joined(arena, versions, " and "));
}

static const char *device_sentence(Arena *arena, const DeviceResults *results) {
    const Device *device = &results->report->device;
    const Run *run = &results->report->run;
    size_t runs = results->pool.runs.count;
    const char *clock = "";
    if (device->clock_hz > 0)
        clock = arena_format(arena, "; cycles assume %s, as the %s gave it",
                             format_quantity(arena, device->clock_hz, "Hz"),
                             text_or(device->clock_source, "driver"));
    const char *kind = device->simulated            ? "a simulated device, not hardware"
                       : device->class == CLASS_GPU ? "a GPU"
                       : device->class == CLASS_CPU ? "a CPU, not a GPU"
                                                    : "not a GPU";
    bool renamed = !strstr(results->label, device->name);
    return arena_format(
        arena, "%s (%s%s%s; %s, driver %s) was run %s at %s effort and timed with %s%s.%s%s", results->label,
        renamed ? device->name : "", renamed ? ", " : "", kind, text_or(device->platform, "unknown platform"),
        text_or(device->driver, "unknown"), runs <= 1 ? "once" : arena_format(arena, "%zu times", runs),
        effort_names[run->effort], run->timer == TIMER_HOST ? "the host's clock" : "OpenCL events", clock,
        run->disturbed ? " Other work on the machine disturbed it." : "",
        run->complete ? "" : " Some of its probes did not finish.");
}

const char *methods_paragraph(const ReportSet *set) {
    Arena *arena = set->arena;
    Texts sentences = {0};
    LIST_ADD(arena, sentences, tool_sentence(set));
    FOR_EACH (DeviceResults, results, set->devices)
        LIST_ADD(arena, sentences, device_sentence(arena, results));
    FOR_EACH (DeviceResults, results, set->devices)
        if (text_or(results->report->run.sampling, NULL))
            texts_add_once(arena, &sentences, as_sentence(arena, results->report->run.sampling));
    FOR_EACH (DeviceResults, results, set->devices)
        if (results->pool.runs.count > 1)
            texts_add_once(
                arena, &sentences,
                results->pool.runs.count < RUNS_FOR_AN_INTERVAL
                    ? "A figure from a few runs is their median, and its interval spans all of theirs."
                    : "A figure from many runs is their median, with that median's 95% confidence interval "
                      "over the runs.");
    return texts_joined(arena, sentences, " ");
}
