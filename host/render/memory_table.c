/* The documents' table of the five kinds of memory. Each finding's descriptor says which cell it fills. */
#include "host/render/tables.h"

static const char *const row_names[ROW_COUNT] = {NULL, "Registers", "Local", "Constant", "Texture", "Global"};
static const char *const column_names[MEMORY_COLUMN_COUNT] = {"bandwidth", "latency"};

typedef struct {
    const char *probe, *finding;
    MemoryCell hints;
} MemoryEntry;

static Cell measured_cell(Arena *arena, const Report *report, const MemoryEntry *entry) {
    const Finding *finding = report_finding(report, entry->finding);
    const Finding *time = report_finding(report, entry->hints.as_time);
    if (!finding)
        return missing_cell(report, entry->probe);
    if (finding->state == UNDETERMINED && time && time->state == MEASURED)
        finding = time;
    Cell cell = result_cell(arena, report, finding, scale_for(finding->value, finding->unit));
    cell.digits.low = cell.note = NULL;
    if (cell.digits.value && entry->hints.upper_bound)
        return (Cell){.text = arena_format(arena, "at most %s", cell_text(arena, &cell))};
    return cell;
}

static Table *one_device(const ReportSet *set, MemoryEntry entries[][MEMORY_COLUMN_COUNT]) {
    Table *table = TABLE_NEW(set->arena, {"Memory", COLUMN_WORDS}, {"Bandwidth"}, {"Documented value"},
                             {"Latency"}, {"Documented value"});
    for (MemoryRow row = ROW_REGISTERS; row < ROW_COUNT; row++) {
        Cell *cell = table_add_row(table, NULL, NULL);
        (cell++)->text = row_names[row];
        for (MemoryColumn column = 0; column < MEMORY_COLUMN_COUNT; column++) {
            *cell++ = measured_cell(set->arena, set->devices.items[0]->report, &entries[row][column]);
            *cell++ = (Cell){.text = entries[row][column].hints.documented, .tone = TONE_MUTED};
        }
    }
    return table;
}

static Table *side_by_side(const ReportSet *set, MemoryEntry entries[][MEMORY_COLUMN_COUNT]) {
    Table *table = TABLE_NEW(set->arena, {"Memory", COLUMN_WORDS}, {"Documented value"});
    table_add_devices(table, set, COLUMN_NUMBERS);
    for (MemoryColumn column = 0; column < MEMORY_COLUMN_COUNT; column++)
        for (MemoryRow row = ROW_REGISTERS; row < ROW_COUNT; row++) {
            Cell *cell = table_add_row(table, NULL, NULL);
            (cell++)->text = arena_format(set->arena, "%s, %s", row_names[row], column_names[column]);
            *cell++ = (Cell){.text = entries[row][column].hints.documented, .tone = TONE_MUTED};
            FOR_EACH (DeviceResults, results, set->devices)
                *cell++ = measured_cell(set->arena, results->report, &entries[row][column]);
        }
    return table;
}

Table *memory_table(const ReportSet *set) {
    MemoryEntry entries[ROW_COUNT][MEMORY_COLUMN_COUNT] = {0};
    bool any = false;
    FOR_EACH (const Probe, probe, set->suite)
        for (const FindingSpec *spec = probe->findings; spec->id; spec++) {
            entries[spec->memory.row][spec->memory.column] = (MemoryEntry){probe->id, spec->id, spec->memory};
            FOR_EACH (DeviceResults, results, set->devices)
                any |= spec->memory.row != ROW_NONE && report_finding(results->report, spec->id);
        }
    return !any ? NULL : set->devices.count == 1 ? one_device(set, entries) : side_by_side(set, entries);
}
