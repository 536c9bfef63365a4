#include "host/render/report_set.h"

#include "host/base/text.h"
#include "host/render/pool.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

const char *const part_names[] = {"device",  "fleet",  "findings", "plots",  "memory", "claims",
                                  "notices", "advice", "methods",  "points", NULL};

ReportSet *report_set_new(ProbeSuite suite) {
    Arena *arena = arena_new();
    ReportSet *set = ARENA_NEW(arena, ReportSet);
    set->arena = arena;
    set->suite = suite;
    return set;
}

void report_set_free(ReportSet *set) {
    FOR_EACH (DeviceResults, results, set->devices)
        pool_free(results->pool);
    arena_free(set->arena);
}

static bool may_pool(const Report *a, const Report *b) {
    bool units_differ = fabs(a->device.compute_units - b->device.compute_units) > 0;
    return device_same(&a->device, &b->device) && text_equal(a->device.driver, b->device.driver) &&
           !units_differ && a->run.effort == b->run.effort && text_equal(a->tool.version, b->tool.version);
}

void report_set_add(ReportSet *set, Report *report, const char *path, const char *label) {
    DeviceResults *results = NULL;
    FOR_EACH (DeviceResults, known, set->devices)
        if (text_equal(known->label, label) && may_pool(known->report, report))
            results = known;
    if (!results) {
        results = LIST_ADD(set->arena, set->devices, ARENA_NEW(set->arena, DeviceResults));
        *results = (DeviceResults){.label = label, .report = report, .pool = pool_new()};
    }
    RunSummary *summary = pool_add(results->pool, report, path);
    LIST_ADD(set->arena, results->summaries, summary);
    LIST_ADD(set->arena, set->summaries, summary);
}

static const char *name_trait(Arena *arena, const Report *report) {
    return arena_text(arena, report->device.name);
}

static const char *platform_trait(Arena *arena, const Report *report) {
    return arena_text(arena, report->device.platform);
}

const char *driver_trait(Arena *arena, const Report *report) {
    return arena_text(arena, report->device.driver);
}

const char *units_trait(Arena *arena, const Report *report) {
    double units = report->device.compute_units;
    return isnan(units) ? NULL : arena_format(arena, "%g units", units);
}

static const char *effort_trait(Arena *arena, const Report *report) {
    return arena_format(arena, "%s effort", effort_names[report->run.effort]);
}

static const char *version_trait(Arena *arena, const Report *report) {
    return report->tool.version ? arena_format(arena, "warpgauge %s", report->tool.version) : NULL;
}

/* Adds a trait to the labels that it tells apart. */
static void distinguish_by(ReportSet *set, Trait *trait) {
    size_t count = set->devices.count;
    DeviceResults **devices = set->devices.items;
    const char **labels = ARENA_ARRAY(set->arena, const char *, count);
    const char **traits = ARENA_ARRAY(set->arena, const char *, count);
    for (size_t i = 0; i < count; i++) {
        labels[i] = devices[i]->label;
        traits[i] = trait(set->arena, devices[i]->report);
    }
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count && traits[i] && devices[i]->label == labels[i]; j++)
            if (text_equal(labels[i], labels[j]) && !text_equal(traits[i], traits[j]))
                devices[i]->label = arena_format(set->arena, "%s, %s", labels[i], traits[i]);
}

const char *marked_label(Arena *arena, const char *label, const Device *device) {
    bool unsaid = device->simulated && !text_mentions(label, "simulated");
    return unsaid ? arena_format(arena, "%s (simulated)", label) : label;
}

void report_set_finish(ReportSet *set) {
    static Trait *const traits[] = {name_trait,  platform_trait, driver_trait,
                                    units_trait, effort_trait,   version_trait};
    FOR_EACH (DeviceResults, results, set->devices) {
        const Device *device = &results->report->device;
        if (results->pool)
            pool_finish(results->pool, results->summaries);
        results->label = marked_label(set->arena, results->label ? results->label : device->name, device);
    }
    for (size_t i = 0; i < COUNT_OF(traits); i++)
        distinguish_by(set, traits[i]);
}

ReportSet *report_set_of(ProbeSuite suite, const Report *report) {
    ReportSet *set = report_set_new(suite);
    DeviceResults *results = LIST_ADD(set->arena, set->devices, ARENA_NEW(set->arena, DeviceResults));
    results->report = report;
    report_set_finish(set);
    return set;
}

bool pattern_matches(const char *pattern, const char *id, const char *probe) {
    return fnmatch(pattern, id, 0) == 0 || fnmatch(pattern, probe, 0) == 0;
}

int report_set_rank(const ReportSet *set, const char *id, const char *probe) {
    for (size_t i = 0; i < set->patterns.count; i++)
        if (pattern_matches(set->patterns.items[i], id, probe))
            return (int)i;
    return set->patterns.count ? -1 : 0;
}

bool report_set_picks_series(const ReportSet *set, Arena *arena, const char *probe, const Series *series) {
    return report_set_rank(set, arena_format(arena, "%s.%s", probe, series->id), probe) >= 0 ||
           (series->plot &&
            report_set_rank(set, arena_format(arena, "%s.%s", probe, series->plot), probe) >= 0);
}

bool texts_contain(Texts texts, const char *text) {
    FOR_EACH (const char, known, texts)
        if (text_equal(known, text))
            return true;
    return false;
}

const char *texts_joined(Arena *arena, Texts texts, const char *separator) {
    size_t size = 1;
    FOR_EACH (const char, text, texts)
        size += strlen(text) + strlen(separator);
    char *joined = arena_alloc(arena, size, 1), *end = joined;
    for (size_t i = 0; i < texts.count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), texts.items[i]);
    return joined;
}
