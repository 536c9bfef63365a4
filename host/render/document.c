#include "host/render/document.h"

#include "host/render/fleet.h"
#include "host/render/methods.h"
#include "host/render/tables.h"

typedef Texts RemarksOf(Arena *arena, const DeviceResults *results);

/* Lists each remark once. If there are several devices, it follows the labels of those that it is true of. */
static Texts remarks_once(const ReportSet *set, RemarksOf *remarks_of) {
    Arena *arena = set->arena;
    Texts distinct = {0}, *own = ARENA_ARRAY(arena, Texts, set->devices.count);
    for (size_t i = 0; i < set->devices.count; i++) {
        own[i] = remarks_of(arena, set->devices.items[i]);
        FOR_EACH (const char, remark, own[i])
            texts_add_once(arena, &distinct, remark);
    }
    for (size_t r = 0; set->devices.count > 1 && r < distinct.count; r++) {
        Texts labels = {0};
        for (size_t i = 0; i < set->devices.count; i++)
            if (texts_contain(own[i], distinct.items[r]))
                LIST_ADD(arena, labels, set->devices.items[i]->label);
        const char *whose =
            labels.count == set->devices.count ? "Each device" : texts_joined(arena, labels, "; ");
        distinct.items[r] = arena_format(arena, "%s: %s", whose, distinct.items[r]);
    }
    return distinct;
}

static Texts notices_of(Arena *arena, const DeviceResults *results) {
    const Pool *pool = &results->pool;
    Texts notices = {0}, not_run = {0};
    FOR_EACH (ProbeRecord, probe, results->report->probes)
        if (probe->status == PROBE_NOT_RUN)
            LIST_ADD(arena, not_run, probe->id);
        else if (probe->status != PROBE_OK)
            LIST_ADD(arena, notices, probe_trouble(arena, probe));
    if (not_run.count)
        texts_add(arena, &notices, "Not run: %s", texts_joined(arena, not_run, ", "));
    FOR_EACH (Remark, notice, results->report->notices)
        LIST_ADD(arena, notices, notice->text);
    if (pool->disputed.count)
        texts_add(arena, &notices, "The %zu runs do not all agree on %s. A majority is shown, if any.",
                  pool->runs.count, texts_joined(arena, pool->disputed, ", "));
    FOR_EACH (ProbeRecord, probe, results->report->probes) {
        size_t failures = 0;
        FOR_EACH (const RunSummary, run, pool->runs) {
            const ProbeRecord *record = report_probe(&run->report, probe->id);
            failures += record && probe_failed(record);
        }
        if (failures && !probe_failed(probe))
            texts_add(arena, &notices, "%s failed in %zu of %zu runs.", probe->id, failures,
                      pool->runs.count);
    }
    return notices;
}

static Texts advice_of(Arena *arena, const DeviceResults *results) {
    Texts texts = {0};
    FOR_EACH (Remark, advice, results->report->advice)
        LIST_ADD(arena, texts, advice->text);
    return texts;
}

Plots document_plots(const ReportSet *set) {
    Plots all = report_set_plots(set), featured = {0};
    FOR_EACH (const Plot, plot, all)
        if (plot->featured)
            LIST_ADD(set->arena, featured, plot);
    return featured.count && !set->patterns.count ? featured : all;
}

static Section device_section(const ReportSet *set) {
    size_t count = set->devices.count;
    Section section = {.warnings = remarks_once(set, device_caveats)};
    section.title = count > 1 ? arena_format(set->arena, "%zu devices", count) : set->devices.items[0]->label;
    FOR_EACH (DeviceResults, results, set->devices)
        LIST_ADD(set->arena, section.paragraphs,
                 about_device(set, results, device_line(set->arena, results)));
    return section;
}

/* Fleets that are too small to judge are shown only if the user asks for nothing else. */
static Section fleet_section(const ReportSet *set) {
    Fleets fleets = report_set_fleets(set);
    bool wanted = set->parts == PART_BIT(PART_FLEET);
    FOR_EACH (Fleet, fleet, fleets)
        wanted |= fleet->count >= MIN_FLEET;
    if (!wanted)
        return (Section){.title = "Fleet"};
    return (Section){
        .title = "Fleet", fleet_paragraphs(set->arena, fleets), .table = fleet_table(set->arena, fleets)};
}

static Section section_of(const ReportSet *set, Part part, bool terse) {
    Arena *arena = set->arena;
    Texts paragraphs = {0};
    const char *title = "Measured parameters";
    switch (part) {
    case PART_DEVICE:
        return device_section(set);
    case PART_FLEET:
        return fleet_section(set);
    case PART_FINDINGS:
        if (set->reference)
            title = arena_format(arena, "%s, relative to %s", title, set->reference->label);
        return (Section){.title = title, .table = findings_table(set)};
    case PART_PLOTS:
        return (Section){.title = "Effects", .plots = document_plots(set)};
    case PART_MEMORY:
        return (Section){.title = "Memory", .table = memory_table(set)};
    case PART_CLAIMS:
        FOR_EACH (DeviceResults, results, set->devices)
            if (!set->patterns.count && results->report->claims.count)
                LIST_ADD(arena, paragraphs,
                         about_device(set, results, verdict_tally(arena, results->report)));
        return (Section){.title = "Claims", .paragraphs = paragraphs, .table = claims_table(set, terse)};
    case PART_NOTICES:
        return (Section){.title = "Notices", .items = remarks_once(set, notices_of)};
    case PART_ADVICE:
        return (Section){.title = "Advice", .items = remarks_once(set, advice_of)};
    default:
        LIST_ADD(arena, paragraphs, methods_paragraph(set));
        return (Section){.title = "Methods", .paragraphs = paragraphs};
    }
}

Sections document_sections(const ReportSet *set, unsigned parts, bool terse) {
    Sections sections = {0};
    for (Part part = 0; part <= PART_METHODS; part++) {
        if (!(parts & PART_BIT(part)))
            continue;
        Section section = section_of(set, part, terse);
        section.part = part;
        /* Without the device's own section, a lone device's table would not say whose it is. */
        if (set->devices.count == 1 && !(set->parts & PART_BIT(PART_DEVICE)) && part != PART_METHODS)
            section.title = arena_format(set->arena, "%s: %s", section.title, set->devices.items[0]->label);
        if (section.table && !section.table->rows.count)
            section.table = NULL;
        if (section.paragraphs.count || section.table || section.plots.count || section.items.count)
            LIST_ADD_COPY(set->arena, sections, section);
    }
    return sections;
}
