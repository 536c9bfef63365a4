#include "host/render/summary.h"

#include "host/render/tables.h"

/* With the headings and a few plots, more rows than this have scrolled the first ones away. */
enum { MAX_ROWS_WITHOUT_SUMMARY = 60 };

Texts headline_ids(const ReportSet *set) {
    Texts ids = {0};
    for (unsigned rank = 1, last = 1; rank <= last; rank++)
        FOR_EACH (const Probe, probe, set->suite)
            for (const FindingSpec *spec = probe->findings; spec->id; spec++) {
                last = spec->headline > last ? spec->headline : last;
                if (spec->headline == rank)
                    LIST_ADD(set->arena, ids, spec->id);
            }
    return ids;
}

const Section *summary_section(const ReportSet *set) {
    const unsigned tables = PART_BIT(PART_FINDINGS) | PART_BIT(PART_CLAIMS);
    const DeviceResults *results = set->devices.items[0];
    const Report *report = results->report;
    if (set->devices.count != 1 || set->patterns.count || (set->parts & tables) != tables ||
        report->findings.count + report->claims.count <= MAX_ROWS_WITHOUT_SUMMARY)
        return NULL;
    Arena *arena = set->arena;
    ReportSet headlines = *set;
    headlines.patterns = headline_ids(set);
    Table *table = findings_table(&headlines);
    table->annotated = false;
    table->legend = NULL;
    Section *section = ARENA_NEW(arena, Section);
    *section =
        (Section){PART_FINDINGS, arena_format(arena, "In short: %s", results->label),
                  .warnings = device_caveats(arena, results), .table = table->rows.count ? table : NULL};
    texts_add(arena, &section->items, "Claims: %s.", verdict_tally(arena, report));
    Texts refuted = {0};
    FOR_EACH (Claim, claim, report->claims)
        if (claim->verdict == DIFFERS && claim->in_scope)
            LIST_ADD(arena, refuted, claim->id);
    if (refuted.count)
        texts_add(arena, &section->items, "Meant for such a device, but not true of it: %s.",
                  texts_joined(arena, refuted, ", "));
    return section;
}
