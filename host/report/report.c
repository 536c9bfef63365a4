#include "host/report/report.h"

#include "host/base/text.h"
#include "host/report/layout.h"

#include <math.h>
#include <string.h>

const char *const device_class_names[] = {"gpu", "cpu", "other", NULL};
const char *const effort_names[] = {"tiny", "quick", "standard", "thorough", NULL};
const char *const timer_names[] = {"events", "host", "auto", NULL};
const char *const probe_status_names[] = {"ok",      "skipped",   "wrong_output", "error",
                                          "crashed", "timed_out", "not_run",      NULL};
const char *const finding_state_names[] = {"measured", "absent", "undetermined", NULL};
const char *const better_names[] = {"neither", "higher", "lower", NULL};
const char *const verdict_names[] = {"agrees", "differs", "inconclusive", "untested", NULL};
const char *const metric_names[] = {"cost", "rate", "slowdown", "count", NULL};
const char *const role_names[] = {"evidence", "featured", "peak", "search", "trace", NULL};
const char *const line_operation_names[] = {"global_load", "global_store", "global_atomic", "local_load",
                                            "local_store", "local_atomic", "branch",        NULL};

const char *const document_subjects[] = {
    "A: a textbook chapter on GPU architecture, of the Fermi and Kepler era",
    "B: study notes on latency hiding, occupancy and divergence",
    "C: an article on branch prediction, predication and dynamic warp formation",
    "D: an article on why warps exist and how wide they should be", NULL};

int name_index(const char *const *names, const char *name) {
    for (int i = 0; names[i]; i++)
        if (text_equal(names[i], name))
            return i;
    return -1;
}

Report *report_new(void) {
    Arena *arena = arena_new();
    Report *report = layout_new(arena, &report_layout);
    report->arena = arena;
    report->format = REPORT_FORMAT;
    report->format_version = REPORT_FORMAT_VERSION;
    return report;
}

void report_free(Report *report) {
    if (report)
        arena_free(report->arena);
}

Device device_unknown(void) {
    Device device = {0};
    layout_clear(&device_layout, &device);
    return device;
}

ProbeRecord *probe_record_new(Arena *arena, const char *id) {
    ProbeRecord *probe = layout_new(arena, &probe_layout);
    probe->id = id;
    probe->status = PROBE_NOT_RUN;
    return probe;
}

Point *series_add_point(Arena *arena, Series *series, double x) {
    Point *point = layout_new(arena, &point_layout);
    point->x = x;
    return LIST_ADD(arena, series->points, point);
}

/* Returns the item of a list whose text at `offset` is `id`, or NULL. */
static void *find_by_id(const void *list, size_t offset, const char *id) {
    AnyList items;
    memcpy(&items, list, sizeof items);
    FOR_EACH (void, item, items)
        if (text_equal(*(const char **)((char *)item + offset), id))
            return item;
    return NULL;
}

ProbeRecord *report_probe(const Report *report, const char *id) {
    return report ? find_by_id(&report->probes, offsetof(ProbeRecord, id), id) : NULL;
}

Finding *report_finding(const Report *report, const char *id) {
    return report ? find_by_id(&report->findings, offsetof(Finding, id), id) : NULL;
}

Claim *report_claim(const Report *report, const char *id) {
    return report ? find_by_id(&report->claims, offsetof(Claim, id), id) : NULL;
}

VariantRecord *job_variant(const JobRecord *job, const char *name) {
    return find_by_id(&job->variants, offsetof(VariantRecord, name), name);
}

Series *probe_series(const ProbeRecord *probe, const char *id) {
    return probe ? find_by_id(&probe->series, offsetof(Series, id), id) : NULL;
}

Point *series_point(const Series *series, double x) {
    for (size_t i = 0; series && i < series->points.count; i++)
        if (series->points.items[i]->x == x)
            return series->points.items[i];
    return NULL;
}

Point *series_case(const Series *series, const char *id) {
    return series ? find_by_id(&series->points, offsetof(Point, id), id) : NULL;
}

double fact_get(Facts facts, const char *key) {
    const Fact *fact = find_by_id(&facts, offsetof(Fact, key), key);
    return fact ? fact->value : NAN;
}

void fact_set(Arena *arena, Facts *facts, const char *key, double value) {
    Fact *fact = find_by_id(facts, offsetof(Fact, key), key);
    if (!fact)
        fact = LIST_ADD_COPY(arena, *facts, (Fact){arena_text(arena, key)});
    fact->value = value;
}

const char *tag_get(Tags tags, const char *key) {
    FOR_EACH (Tag, tag, tags)
        if (text_equal(tag->key, key))
            return tag->value;
    return NULL;
}

void tag_set(Arena *arena, Tags *tags, const char *key, const char *value) {
    Tag *found = NULL;
    FOR_EACH (Tag, tag, *tags)
        found = text_equal(tag->key, key) ? tag : found;
    if (!found)
        found = LIST_ADD_COPY(arena, *tags, (Tag){arena_text(arena, key)});
    found->value = arena_text(arena, value);
}

bool finding_is_positive(const Finding *finding) {
    return finding && finding->state == MEASURED && finding->value > 0;
}

bool status_is_failure(ProbeStatus status) {
    return status != PROBE_OK && status != PROBE_SKIPPED && status != PROBE_NOT_RUN;
}

bool probe_failed(const ProbeRecord *probe) {
    return status_is_failure(probe->status);
}

double best_compute_units(const Device *device) {
    return device->measured_compute_units > 0 ? device->measured_compute_units : device->compute_units;
}
