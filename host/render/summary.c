/* What a long summary says again at its end, so that the last screen stands alone. */
#include "host/render/document.h"

#include "host/render/tables.h"
#include "host/render/wording.h"

/* With the headings and a few plots, more rows than this have scrolled the first ones away. */
enum { MAX_ROWS_WITHOUT_SUMMARY = 60 };

const char *const headlines[] = {"divergence.warp_width",
                                 "banks.count",
                                 "bandwidth.global_read",
                                 "latency.memory_ns",
                                 "compute.fp32",
                                 "occupancy.resident_threads",
                                 "coalescing.transaction_bytes",
                                 "transfer.to_device",
                                 "overlap.speedup",
                                 "latency.l1_bytes",
                                 "latency.l2_bytes",
                                 "launch.latency",
                                 NULL};

static void add_claims(Arena *arena, const Report *report, Texts *items) {
    Texts refuted = {0};
    FOR_EACH (Claim, claim, report->claims)
        if (claim->verdict == DIFFERS && claim->in_scope)
            LIST_ADD(arena, refuted, claim->id);
    LIST_ADD(arena, *items, arena_format(arena, "Claims: %s.", verdict_tally(arena, report)));
    if (refuted.count)
        LIST_ADD(arena, *items,
                 arena_format(arena, "Meant for such a device, but not true of it: %s.",
                              texts_joined(arena, refuted, ", ")));
}

const Section *document_summary(const ReportSet *set) {
    const unsigned tables = PART_BIT(PART_FINDINGS) | PART_BIT(PART_CLAIMS);
    if (set->devices.count != 1 || set->patterns.count || (set->parts & tables) != tables)
        return NULL;
    Arena *arena = set->arena;
    const DeviceResults *results = set->devices.items[0];
    if (results->report->findings.count + results->report->claims.count <= MAX_ROWS_WITHOUT_SUMMARY)
        return NULL;
    ReportSet brief = *set;
    brief.patterns = (Texts){0};
    for (const char *const *id = headlines; *id; id++)
        LIST_ADD(arena, brief.patterns, *id);
    Table *table = findings_table(&brief);
    table->annotated = false;
    Section *section = ARENA_NEW(arena, Section);
    *section = (Section){.part = PART_FINDINGS,
                         .title = arena_format(arena, "In short: %s", results->label),
                         .warnings = device_caveats(arena, results->report),
                         .table = table->rows.count ? table : NULL};
    add_claims(arena, results->report, &section->items);
    return section;
}
