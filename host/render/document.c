#include "host/render/document.h"

#include "host/base/text.h"
#include "host/render/fleet.h"
#include "host/render/methods.h"
#include "host/render/tables.h"
#include "host/render/wording.h"

/* A remark, and the devices that it is true of. */
typedef struct {
    const char *text;
    Texts labels;
} Said;
typedef LIST_OF(Said) Sayings;

static void say(Arena *arena, Sayings *sayings, const DeviceResults *results, const char *text) {
    Said *said = NULL;
    FOR_EACH (Said, known, *sayings)
        said = text_equal(known->text, text) ? known : said;
    if (!said)
        said = LIST_ADD(arena, *sayings, ARENA_NEW(arena, Said));
    said->text = text;
    if (!texts_contain(said->labels, results->label))
        LIST_ADD(arena, said->labels, results->label);
}

/* Each remark once, after its devices' labels if there are several devices. */
static Texts attributed(const ReportSet *set, Sayings sayings) {
    Arena *arena = set->arena;
    size_t devices = set->devices.count;
    Texts texts = {0};
    FOR_EACH (Said, said, sayings) {
        const char *whose =
            said->labels.count == devices ? "Each device" : texts_joined(arena, said->labels, "; ");
        LIST_ADD(arena, texts, devices > 1 ? arena_format(arena, "%s: %s", whose, said->text) : said->text);
    }
    return texts;
}

static void describe_devices(const ReportSet *set, Section *section) {
    Arena *arena = set->arena;
    size_t count = set->devices.count;
    Sayings warnings = {0};
    section->title = count > 1 ? arena_format(arena, "%zu devices", count) : set->devices.items[0]->label;
    FOR_EACH (DeviceResults, results, set->devices) {
        LIST_ADD(arena, section->paragraphs, about_device(set, results, device_line(arena, results)));
        Texts caveats = device_caveats(arena, results->report);
        FOR_EACH (const char, caveat, caveats)
            say(arena, &warnings, results, caveat);
    }
    section->warnings = attributed(set, warnings);
}

Plots document_plots(const ReportSet *set) {
    Plots all = report_set_plots(set), featured = {0};
    FOR_EACH (const Plot, plot, all)
        if (plot->featured)
            LIST_ADD(set->arena, featured, plot);
    return featured.count && !set->patterns.count ? featured : all;
}

/* Repeated runs of a few devices are no fleet, unless the user asks for nothing else. */
static void describe_fleets(const ReportSet *set, Section *section) {
    Fleets fleets = set->summaries.count ? report_set_fleets(set) : (Fleets){0};
    bool wanted = set->parts == PART_BIT(PART_FLEET);
    FOR_EACH (Fleet, fleet, fleets)
        wanted |= fleet->summaries.count >= SMALLEST_FLEET;
    if (wanted) {
        section->paragraphs = fleet_paragraphs(set->arena, fleets);
        section->table = fleet_table(set->arena, fleets);
    }
}

static Texts notices_of(const ReportSet *set) {
    Arena *arena = set->arena;
    Sayings sayings = {0};
    FOR_EACH (DeviceResults, results, set->devices) {
        Texts not_run = {0};
        FOR_EACH (ProbeRecord, probe, results->report->probes)
            if (probe->status == PROBE_NOT_RUN)
                LIST_ADD(arena, not_run, probe->id);
            else if (probe->status != PROBE_OK)
                say(arena, &sayings, results, probe_trouble(arena, probe));
        if (not_run.count)
            say(arena, &sayings, results,
                arena_format(arena, "Not run: %s", texts_joined(arena, not_run, ", ")));
        FOR_EACH (Remark, notice, results->report->notices)
            say(arena, &sayings, results, notice->text);
    }
    return attributed(set, sayings);
}

static Texts advice_of(const ReportSet *set) {
    Sayings sayings = {0};
    FOR_EACH (DeviceResults, results, set->devices)
        FOR_EACH (Remark, advice, results->report->advice)
            say(set->arena, &sayings, results, advice->text);
    return attributed(set, sayings);
}

static void fill(const ReportSet *set, Section *section, bool terse) {
    Arena *arena = set->arena;
    switch (section->part) {
    case PART_DEVICE:
        describe_devices(set, section);
        break;
    case PART_FINDINGS:
        section->table = findings_table(set);
        if (set->reference)
            section->title = arena_format(arena, "%s, relative to %s", section->title, set->reference->label);
        break;
    case PART_PLOTS:
        section->plots = document_plots(set);
        break;
    case PART_MEMORY:
        section->table = memory_table(set);
        break;
    case PART_CLAIMS:
        section->table = claims_table(set, terse);
        FOR_EACH (DeviceResults, results, set->devices)
            if (!set->patterns.count && results->report->claims.count)
                LIST_ADD(arena, section->paragraphs,
                         about_device(set, results, verdict_tally(arena, results->report)));
        break;
    case PART_NOTICES:
        section->items = notices_of(set);
        break;
    case PART_ADVICE:
        section->items = advice_of(set);
        break;
    case PART_FLEET:
        describe_fleets(set, section);
        break;
    case PART_METHODS:
        LIST_ADD(arena, section->paragraphs, methods_paragraph(set));
        break;
    default:
        break;
    }
}

Sections document_sections(const ReportSet *set, unsigned parts, bool terse) {
    static const char *const titles[PART_COUNT] = {
        [PART_FLEET] = "Fleet",   [PART_FINDINGS] = "Measured parameters",
        [PART_PLOTS] = "Effects", [PART_MEMORY] = "Memory",
        [PART_CLAIMS] = "Claims", [PART_NOTICES] = "Notices",
        [PART_ADVICE] = "Advice", [PART_METHODS] = "Methods"};
    Sections sections = {0};
    for (Part part = 0; part < PART_COUNT; part++) {
        if (!(parts & PART_BIT(part)))
            continue;
        Section *section = ARENA_NEW(set->arena, Section);
        *section = (Section){part, titles[part]};
        fill(set, section, terse);
        /* Without the device's own section, a lone device's table would not say whose it is. */
        if (set->devices.count == 1 && !(set->parts & PART_BIT(PART_DEVICE)) && part != PART_METHODS)
            section->title = arena_format(set->arena, "%s: %s", section->title, set->devices.items[0]->label);
        if (section->table && !section->table->rows.count)
            section->table = NULL;
        if (section->paragraphs.count || section->table || section->plots.count || section->items.count)
            LIST_ADD(set->arena, sections, section);
    }
    return sections;
}
