#include "host/render/tables.h"

#include "host/base/text.h"
#include "host/render/wording.h"
#include "host/stats/estimate.h"

#include <math.h>
#include <string.h>

/* A finding or a claim on its way into the order of the rows. */
typedef struct {
    const char *id, *probe;
    const void *item;
} Entry;

typedef struct {
    Entry *entries;
    size_t count;
} Order;

/* Adds a new id after the last one of its probe, so that a later report's rows join their group. */
static void order_add(Arena *arena, Order *order, Entry entry) {
    size_t place = order->count;
    for (size_t i = 0; i < order->count; i++) {
        if (text_equal(order->entries[i].id, entry.id))
            return;
        if (text_equal(order->entries[i].probe, entry.probe))
            place = i + 1;
    }
    order->entries = arena_grow(arena, order->entries, order->count, sizeof entry);
    memmove(order->entries + place + 1, order->entries + place, (order->count++ - place) * sizeof entry);
    order->entries[place] = entry;
}

static Order order_picked(const ReportSet *set, Order all) {
    Order picked = {ARENA_ARRAY(set->arena, Entry, all.count), 0};
    for (size_t rank = 0; rank == 0 || rank < set->patterns.count; rank++)
        for (size_t i = 0; i < all.count; i++)
            if (report_set_rank(set, all.entries[i].id, all.entries[i].probe) == (int)rank)
                picked.entries[picked.count++] = all.entries[i];
    return picked;
}

Findings report_set_findings(const ReportSet *set) {
    Order order = {0};
    FOR_EACH (DeviceResults, results, set->devices)
        FOR_EACH (Finding, finding, results->report->findings)
            order_add(set->arena, &order, (Entry){finding->id, finding->probe, finding});
    order = order_picked(set, order);
    Findings findings = {0};
    for (size_t i = 0; i < order.count; i++)
        LIST_ADD(set->arena, findings, order.entries[i].item);
    return findings;
}

Claims report_set_claims(const ReportSet *set) {
    Order order = {0};
    FOR_EACH (DeviceResults, results, set->devices)
        FOR_EACH (Claim, claim, results->report->claims)
            order_add(set->arena, &order, (Entry){claim->id, claim->probe, claim});
    order = order_picked(set, order);
    Claims claims = {0};
    for (size_t i = 0; i < order.count; i++)
        LIST_ADD(set->arena, claims, order.entries[i].item);
    return claims;
}

static Cell stated_cell(Arena *arena, double value, Scale scale, bool exact) {
    Reading reading = {value, NAN, NAN, exact};
    return isnan(value) ? (Cell){0} : (Cell){.digits = digits_of(arena, reading, scale)};
}

static Cell quantity_cell(Arena *arena, double value, const char *unit, bool exact) {
    return stated_cell(arena, value, scale_for(value, unit), exact);
}

Cell result_cell(Arena *arena, const Report *report, const Finding *wanted, Scale scale) {
    const Finding *finding = report_finding(report, wanted->id);
    const ProbeRecord *probe = report_probe(report, wanted->probe);
    if (!finding || (finding->state == UNDETERMINED && probe && probe->status != PROBE_OK))
        return missing_cell(report, wanted->probe);
    if (!text_equal(finding->unit, wanted->unit))
        return (Cell){.text = "other unit", .note = finding->unit, .tone = TONE_MUTED};
    return finding_cell(arena, finding, scale);
}

static Table *datasheet(const ReportSet *set) {
    Arena *arena = set->arena;
    Table *table = table_new(arena);
    table_add_column(table, "Parameter", COLUMN_PROSE);
    table_add_column(table, "Measured", COLUMN_NUMBERS);
    table->annotated = true;
    table_add_column(table, "Interval", COLUMN_WORDS);
    table_add_column(table, "Driver", COLUMN_NUMBERS);
    table_add_column(table, "Documents", COLUMN_NUMBERS);
    Findings findings = report_set_findings(set);
    FOR_EACH (const Finding, finding, findings) {
        Cell *cells = table_add_row(table, finding->id, finding->probe);
        cells[0].text = text_or(finding->title, finding->id);
        cells[1] = result_cell(arena, set->devices.items[0]->report, finding,
                               scale_for(finding->value, finding->unit));
        Digits *digits = &cells[1].digits;
        if (digits->low)
            cells[2] = (Cell){.text = arena_format(arena, "%s to %s", digits->low, digits->high),
                              .tone = TONE_MUTED};
        digits->low = NULL;
        cells[3] = quantity_cell(arena, finding->reported, finding->unit, finding->discrete);
        cells[4] = quantity_cell(arena, finding->documented, finding->unit, finding->discrete);
    }
    return table;
}

static const Finding *measured_finding(const DeviceResults *results, const Finding *wanted) {
    const Finding *finding = results ? report_finding(results->report, wanted->id) : NULL;
    bool usable = finding && finding->state == MEASURED && text_equal(finding->unit, wanted->unit);
    return usable && isfinite(finding->value) && finding->value != 0 ? finding : NULL;
}

double reference_value(const ReportSet *set, const Finding *wanted) {
    const Finding *reference = measured_finding(set->reference, wanted);
    return reference && reference->value > 0 ? reference->value : NAN;
}

/* The unit that suits the largest value, unless that takes the smallest below 0.1. */
static Scale row_scale(const ReportSet *set, const Finding *wanted) {
    double min = NAN, max = NAN;
    FOR_EACH (DeviceResults, results, set->devices) {
        const Finding *finding = measured_finding(results, wanted);
        min = finding ? fmin(min, fabs(finding->value)) : min;
        max = finding ? fmax(max, fabs(finding->value)) : max;
    }
    return scale_for(isnan(min) ? fmax(wanted->documented, 0) : fmin(10 * min, max), wanted->unit);
}

/* A multiple of another device's figure carries the doubt of both. */
static void add_reference_doubt(const ReportSet *set, const DeviceResults *results, const Finding *wanted,
                                Cell *cell) {
    const Finding *own = measured_finding(results, wanted), *other = measured_finding(set->reference, wanted);
    if (!cell->digits.value || !own || !other || own == other || !(own->low > 0 && other->low > 0))
        return;
    Estimate ratio = estimate_quotient((Estimate){own->value, own->low, own->high},
                                       (Estimate){other->value, other->low, other->high});
    cell->digits = digits_of(set->arena, (Reading){ratio.value, ratio.low, ratio.high}, (Scale){1, ""});
}

static Table *findings_side_by_side(const ReportSet *set) {
    Arena *arena = set->arena;
    Table *table = table_new(arena);
    table_add_column(table, "Parameter", COLUMN_PROSE);
    table_add_column(table, "Unit", COLUMN_WORDS);
    table_add_column(table, "Documents", COLUMN_NUMBERS);
    table->key_columns = table->columns.count;
    FOR_EACH (DeviceResults, results, set->devices)
        table_add_column(table, results->label, COLUMN_NUMBERS);
    Findings findings = report_set_findings(set);
    FOR_EACH (const Finding, finding, findings) {
        Cell *cell = table_add_row(table, finding->id, finding->probe);
        double reference = reference_value(set, finding);
        bool relative = !isnan(reference);
        Scale scale = row_scale(set, finding), bare = {relative ? reference : scale.divisor, ""};
        (cell++)->text = text_or(finding->title, finding->id);
        (cell++)->text = relative
                             ? arena_format(arena, "x %s", format_quantity(arena, reference, finding->unit))
                             : arena_text(arena, scale.name);
        *cell++ = stated_cell(arena, finding->documented, bare, finding->discrete && !relative);
        FOR_EACH (DeviceResults, results, set->devices) {
            *cell = result_cell(arena, results->report, finding, bare);
            add_reference_doubt(set, results, finding, cell++);
        }
    }
    return table;
}

Table *findings_table(const ReportSet *set) {
    return set->devices.count == 1 && !set->reference ? datasheet(set) : findings_side_by_side(set);
}

/* A prediction may rest on a device's own parameters. */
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

static Cell measured_cell(Arena *arena, const Claim *claim) {
    Cell cell = {0};
    if (!isnan(claim->measured))
        cell.digits =
            digits_of(arena, claim_reading(claim), scale_for(claim->measured, text_or(claim->unit, "")));
    cell.digits.low = NULL;
    return cell;
}

Table *claims_table(const ReportSet *set, bool terse) {
    Arena *arena = set->arena;
    Table *table = table_new(arena);
    bool alone = table->annotated = set->devices.count == 1;
    table_add_column(table, "Claim", terse ? COLUMN_WORDS : COLUMN_PROSE);
    table_add_column(table, "Predicted", COLUMN_NUMBERS);
    table->key_columns = table->columns.count;
    if (alone)
        table_add_column(table, "Measured", COLUMN_NUMBERS);
    FOR_EACH (DeviceResults, results, set->devices)
        table_add_column(table, alone ? "Verdict" : results->label, COLUMN_WORDS);
    Claims claims = report_set_claims(set);
    FOR_EACH (const Claim, claim, claims) {
        Cell *cell = table_add_row(table, claim->id, claim->probe);
        (cell++)->text = terse ? claim->id : as_sentence(arena, claim->statement);
        *cell++ = predicted_cell(set, claim);
        if (alone)
            *cell++ = measured_cell(arena, claim);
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
