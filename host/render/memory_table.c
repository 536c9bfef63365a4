/* The documents' table of the five kinds of memory, filled in for each device. */
#include "host/render/tables.h"

#include "host/render/wording.h"

typedef struct {
    const char *finding, *probe;
    const char *documents; /* The textbook's table, with its MB/s read as GB/s. */
    const char *as_time;   /* Stands in for a figure in cycles where the clock is unknown. */
    bool upper_bound;
} MemoryEntry;

enum { MEMORY_QUANTITIES = 2 };

static const struct {
    const char *name;
    MemoryEntry entries[MEMORY_QUANTITIES];
} memories[] = {
    {"Registers",
     {{"bandwidth.register_read", "bandwidth", "8 TB/s"},
      {"issue.dependent_cycles", "issue", "1 cycle", "issue.dependent_ns", .upper_bound = true}}},
    {"Local",
     {{"bandwidth.local_read", "bandwidth", "1.5 TB/s"},
      {"latency.local_cycles", "latency", "1 to 32 cycles", "latency.local_ns"}}},
    {"Constant",
     {{"bandwidth.constant_read", "bandwidth", "200 GB/s"},
      {"constant.miss_cycles", "constant", "400 to 600 cycles", "constant.miss_ns"}}},
    {"Texture",
     {{"bandwidth.texture_read", "bandwidth", "200 GB/s"},
      {"texture.miss_cycles", "texture", "400 to 600 cycles", "texture.miss_ns"}}},
    {"Global",
     {{"bandwidth.global_read", "bandwidth", "200 GB/s"},
      {"latency.memory_cycles", "latency", "400 to 600 cycles", "latency.memory_ns"}}},
};

static Cell memory_cell(Arena *arena, const Report *report, const MemoryEntry *entry) {
    const Finding *finding = report_finding(report, entry->finding);
    if (!finding)
        return missing_cell(report, entry->probe);
    const Finding *time = entry->as_time ? report_finding(report, entry->as_time) : NULL;
    if (finding->state == UNDETERMINED && time && time->state == MEASURED)
        finding = time;
    Cell cell = result_cell(arena, report, finding, scale_for(finding->value, finding->unit));
    cell.digits.low = cell.note = NULL;
    if (cell.digits.value && entry->upper_bound)
        return (Cell){.text = arena_format(arena, "at most %s", cell_text(arena, &cell))};
    return cell;
}

static bool has_memory_findings(const ReportSet *set) {
    FOR_EACH (DeviceResults, results, set->devices)
        for (size_t m = 0; m < COUNT_OF(memories); m++)
            for (size_t q = 0; q < MEMORY_QUANTITIES; q++)
                if (report_finding(results->report, memories[m].entries[q].finding))
                    return true;
    return false;
}

static void fill_memory_alone(const ReportSet *set, Table *table) {
    static const char *const headings[] = {"Bandwidth", "Documents", "Latency", "Documents"};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        table_add_column(table, headings[i], COLUMN_NUMBERS);
    for (size_t m = 0; m < COUNT_OF(memories); m++) {
        Cell *cell = table_add_row(table, NULL, NULL);
        (cell++)->text = memories[m].name;
        for (size_t q = 0; q < MEMORY_QUANTITIES; q++) {
            *cell++ = memory_cell(set->arena, set->devices.items[0]->report, &memories[m].entries[q]);
            *cell++ = (Cell){.text = memories[m].entries[q].documents, .tone = TONE_MUTED};
        }
    }
}

static void fill_memory_side_by_side(const ReportSet *set, Table *table) {
    static const char *const quantities[] = {"bandwidth", "latency"};
    table_add_column(table, "Documents", COLUMN_NUMBERS);
    table->key_columns = table->columns.count;
    FOR_EACH (DeviceResults, results, set->devices)
        table_add_column(table, results->label, COLUMN_NUMBERS);
    for (size_t q = 0; q < MEMORY_QUANTITIES; q++)
        for (size_t m = 0; m < COUNT_OF(memories); m++) {
            Cell *cell = table_add_row(table, NULL, NULL);
            (cell++)->text = arena_format(set->arena, "%s, %s", memories[m].name, quantities[q]);
            *cell++ = (Cell){.text = memories[m].entries[q].documents, .tone = TONE_MUTED};
            FOR_EACH (DeviceResults, results, set->devices)
                *cell++ = memory_cell(set->arena, results->report, &memories[m].entries[q]);
        }
}

Table *memory_table(const ReportSet *set) {
    Table *table = table_new(set->arena);
    table_add_column(table, "Memory", COLUMN_WORDS);
    if (has_memory_findings(set))
        (set->devices.count == 1 ? fill_memory_alone : fill_memory_side_by_side)(set, table);
    return table;
}
