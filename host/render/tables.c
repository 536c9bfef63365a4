#include "host/render/tables.h"

#include "host/stats/estimate.h"

#include <math.h>

static const char *interval_legend(const ReportSet *set) {
    const char *legend =
        "Each interval is a 95% confidence interval or, for a cache size, the range of the step.";
    FOR_EACH (DeviceResults, results, set->devices)
        if (results->pool.runs.count > 1 && results->pool.runs.count < RUNS_FOR_AN_INTERVAL)
            return arena_format(set->arena, "%s Where a few runs are pooled, it spans all of theirs.",
                                legend);
    return legend;
}

static Cell number_cell(Arena *arena, Reading reading, Scale scale) {
    return isnan(reading.value) ? (Cell){0} : (Cell){.digits = digits_of(arena, reading, scale)};
}

static Cell quantity_cell(Arena *arena, double value, const char *unit, bool exact) {
    return number_cell(arena, (Reading){value, NAN, NAN, exact}, scale_for(value, unit));
}

/* Says why a report has no result from a probe. */
static Cell missing_cell(const Report *report, const char *probe) {
    const ProbeRecord *record = report_probe(report, probe);
    if (record && probe_failed(record))
        return (Cell){.text = "failed", .note = record->reason, .tone = TONE_BAD};
    if (record && record->status == PROBE_SKIPPED)
        return (Cell){.text = "skipped", .note = record->reason, .tone = TONE_MUTED};
    return (Cell){.text = record && record->status == PROBE_OK ? "no result" : "not run", .tone = TONE_MUTED};
}

Cell result_cell(Arena *arena, const Report *report, const Finding *wanted, Scale scale) {
    const Finding *finding = report_finding(report, wanted->id);
    const ProbeRecord *probe = report_probe(report, wanted->probe);
    if (!finding || (finding->state == UNDETERMINED && probe && probe->status != PROBE_OK))
        return missing_cell(report, wanted->probe);
    if (!text_equal(finding->unit, wanted->unit))
        return (Cell){.text = "other unit", .note = finding->unit, .tone = TONE_MUTED};
    if (finding->state == MEASURED && isfinite(finding->value))
        return (Cell){.digits = digits_of(arena, finding_reading(finding), scale), .note = finding->reason};
    if (finding->state == ABSENT)
        return (Cell){.text = finding_state_names[ABSENT], .note = finding->reason, .tone = TONE_MUTED};
    return (Cell){.text = finding_state_names[UNDETERMINED], .note = finding->reason, .tone = TONE_UNSURE};
}

static Table *datasheet(const ReportSet *set, Findings findings) {
    Arena *arena = set->arena;
    Table *table = TABLE_NEW(arena, {"Parameter", COLUMN_PROSE}, {"Measured"}, {"Interval", COLUMN_WORDS},
                             {"Driver"}, {"Documented value"});
    table->annotated = true;
    FOR_EACH (const Finding, finding, findings) {
        Cell *cells = table_add_row(table, finding->id, finding->probe);
        Scale scale = scale_for(finding->value, finding->unit);
        cells[0].text = text_or(finding->title, finding->id);
        cells[1] = result_cell(arena, set->devices.items[0]->report, finding, scale);
        Digits *digits = &cells[1].digits;
        if (digits->low) {
            cells[2] = (Cell){.text = arena_format(arena, "%s to %s", digits->low, digits->high),
                              .tone = TONE_MUTED};
            table->legend = interval_legend(set);
        }
        digits->low = NULL;
        cells[3] = quantity_cell(arena, finding->reported, finding->unit, finding->discrete);
        cells[4] = quantity_cell(arena, finding->documented, finding->unit, finding->discrete);
    }
    return table;
}

/* Returns a device's figure for a finding. It is unknown if there is no device, or no figure other than 0. */
static Estimate figure_of(const DeviceResults *results, const Finding *wanted) {
    const Finding *own = results ? report_finding(results->report, wanted->id) : NULL;
    bool usable = own && own->state == MEASURED && text_equal(own->unit, wanted->unit) &&
                  isfinite(own->value) && own->value != 0;
    return usable ? (Estimate){own->value, own->low, own->high} : estimate_unknown();
}

double reference_value(const ReportSet *set, const Finding *wanted) {
    double value = figure_of(set->reference, wanted).value;
    return value > 0 ? value : NAN;
}

/* A row takes the unit that suits its largest value, unless that would take the smallest below 0.1. */
static Scale row_scale(const ReportSet *set, const Finding *wanted) {
    double min = NAN, max = NAN;
    FOR_EACH (DeviceResults, results, set->devices) {
        double size = fabs(figure_of(results, wanted).value);
        min = fmin(min, size);
        max = fmax(max, size);
    }
    return scale_for(isnan(min) ? fmax(wanted->documented, 0) : fmin(10 * min, max), wanted->unit);
}

static Cell compared_cell(const ReportSet *set, const DeviceResults *results, const Finding *wanted,
                          Scale scale) {
    Cell cell = result_cell(set->arena, results->report, wanted, scale);
    Estimate own = figure_of(results, wanted), reference = figure_of(set->reference, wanted);
    /* A multiple of another device's figure has the uncertainty of both. */
    if (results != set->reference && own.low > 0 && reference.low > 0) {
        Estimate ratio = estimate_quotient(own, reference);
        cell.digits = digits_of(set->arena, (Reading){ratio.value, ratio.low, ratio.high}, (Scale){1, ""});
    }
    return cell;
}

Table *findings_table(const ReportSet *set, Findings findings) {
    if (set->devices.count == 1 && !set->reference)
        return datasheet(set, findings);
    Arena *arena = set->arena;
    Table *table =
        TABLE_NEW(arena, {"Parameter", COLUMN_PROSE}, {"Unit", COLUMN_WORDS}, {"Documented value"});
    table_add_devices(table, set, COLUMN_NUMBERS);
    FOR_EACH (const Finding, finding, findings) {
        Cell *cell = table_add_row(table, finding->id, finding->probe);
        double reference = reference_value(set, finding);
        bool relative = !isnan(reference);
        Scale scale = row_scale(set, finding), bare = {relative ? reference : scale.divisor, ""};
        (cell++)->text = text_or(finding->title, finding->id);
        (cell++)->text = relative
                             ? arena_format(arena, "x %s", format_quantity(arena, reference, finding->unit))
                             : arena_text(arena, scale.name);
        *cell++ = number_cell(arena, (Reading){finding->documented, NAN, NAN, finding->discrete && !relative},
                              bare);
        FOR_EACH (DeviceResults, results, set->devices) {
            *cell = compared_cell(set, results, finding, bare);
            if ((cell++)->digits.low)
                table->legend = interval_legend(set);
        }
    }
    return table;
}

/* A prediction may rest on a device's own parameters, and so differ between the devices. */
static Cell predicted_cell(const ReportSet *set, const Claim *wanted) {
    double predicted = NAN;
    FOR_EACH (DeviceResults, results, set->devices) {
        const Claim *own = report_claim(results->report, wanted->id);
        if (own && fabs(own->predicted - predicted) > 0)
            return (Cell){.text = "by device"};
        predicted = own ? fmax(predicted, own->predicted) : predicted;
    }
    return quantity_cell(set->arena, predicted, text_or(wanted->unit, ""), false);
}

Table *claims_table(const ReportSet *set, bool terse) {
    Arena *arena = set->arena;
    Table *table = TABLE_NEW(arena, {"Claim", terse ? COLUMN_WORDS : COLUMN_PROSE}, {"Predicted"});
    bool alone = table->annotated = set->devices.count == 1;
    if (alone) {
        table->key_columns = table->columns.count;
        LIST_ADD_COPY(arena, table->columns, (TableColumn){"Measured"});
        LIST_ADD_COPY(arena, table->columns, (TableColumn){"Verdict", COLUMN_WORDS});
    } else {
        table_add_devices(table, set, COLUMN_WORDS);
    }
    FOR_EACH (const Claim, claim, set->claims) {
        Cell *cell = table_add_row(table, claim->id, claim->probe);
        (cell++)->text = terse ? claim->id : as_sentence(arena, claim->statement);
        *cell++ = predicted_cell(set, claim);
        if (alone) {
            *cell = number_cell(arena, claim_reading(claim),
                                scale_for(claim->measured, text_or(claim->unit, "")));
            (cell++)->digits.low = NULL;
        }
        FOR_EACH (DeviceResults, results, set->devices) {
            const Claim *own = report_claim(results->report, claim->id);
            *cell = own ? verdict_cell(arena, own) : missing_cell(results->report, claim->probe);
            if (own && !alone)
                cell->note = verdict_sentence(arena, own);
            cell++;
        }
    }
    return table;
}

/* Each finding's descriptor says which cell of the memory table it fills. */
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
