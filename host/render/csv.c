/* Tidy CSV: one observation a row, in base units with all its digits. What is not known is an empty field. */
#include "host/render/escape.h"
#include "host/render/fleet.h"
#include "host/render/formats.h"
#include "host/render/tables.h"
#include "host/render/wording.h"

#include <math.h>

static void put_text(FILE *out, Arena *arena, const char *text) {
    fprintf(out, ",%s", escape_csv(arena, text));
}

static void put_numbers(FILE *out, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        fprintf(out, isfinite(numbers[i]) ? ",%.12g" : ",", numbers[i]);
}
#define PUT_NUMBERS(out, ...) put_numbers(out, (double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})))

static void put_device(FILE *out, Arena *arena, const char *label, const Device *device) {
    fprintf(out, "%s,%s,%s", escape_csv(arena, label), escape_csv(arena, device->driver),
            device->simulated ? "true" : "false");
}

static void put_row_start(FILE *out, Arena *arena, const DeviceResults *results, const char *probe,
                          const char *id) {
    put_device(out, arena, results->label, &results->report->device);
    fprintf(out, ",%zu", results->summaries.count);
    put_text(out, arena, probe);
    put_text(out, arena, id);
}

static void put_finding(FILE *out, const ReportSet *set, const DeviceResults *results,
                        const Finding *wanted) {
    Arena *arena = set->arena;
    Cell cell = result_cell(arena, results->report, wanted, (Scale){1, ""});
    const Finding *own = report_finding(results->report, wanted->id);
    const Finding unknown = {.value = NAN, .low = NAN, .high = NAN};
    const Finding *shown = cell.digits.value ? own : &unknown;
    put_row_start(out, arena, results, wanted->probe, wanted->id);
    put_text(out, arena, cell.digits.value ? finding_state_names[MEASURED] : cell.text);
    PUT_NUMBERS(out, shown->value, shown->low, shown->high);
    put_text(out, arena, wanted->unit);
    PUT_NUMBERS(out, own ? own->reported : NAN, own ? own->documented : NAN,
                shown->value / reference_value(set, wanted));
    put_text(out, arena, cell.note);
    fputc('\n', out);
}

static void write_findings(FILE *out, const ReportSet *set) {
    fputs("device,driver,simulated,runs,probe,finding,state,value,low,high,unit,reported,documented,relative,"
          "reason\n",
          out);
    Findings findings = report_set_findings(set);
    FOR_EACH (DeviceResults, results, set->devices)
        FOR_EACH (const Finding, finding, findings)
            put_finding(out, set, results, finding);
}

static void write_claims(FILE *out, const ReportSet *set) {
    Arena *arena = set->arena;
    fputs(
        "device,driver,simulated,runs,probe,claim,verdict,in_scope,predicted,accept_low,accept_high,measured,"
        "low,high,unit,statement,reason\n",
        out);
    Claims claims = report_set_claims(set);
    FOR_EACH (DeviceResults, results, set->devices)
        FOR_EACH (const Claim, wanted, claims) {
            const Claim *claim = report_claim(results->report, wanted->id);
            if (!claim)
                continue;
            put_row_start(out, arena, results, claim->probe, claim->id);
            fprintf(out, ",%s,%s", verdict_names[claim->verdict], claim->in_scope ? "true" : "false");
            PUT_NUMBERS(out, claim->predicted, claim->accept_low, claim->accept_high, claim->measured,
                        claim->low, claim->high);
            put_text(out, arena, claim->unit);
            put_text(out, arena, claim->statement);
            put_text(out, arena, claim->reason);
            fputc('\n', out);
        }
}

static void write_outliers(FILE *out, const ReportSet *set) {
    Arena *arena = set->arena;
    fputs("device,driver,simulated,host,report,about,value,typical,unit,difference\n", out);
    Fleets fleets = report_set_fleets(set);
    FOR_EACH (Fleet, fleet, fleets)
        FOR_EACH (Outlier, outlier, fleet->outliers) {
            const Device *device = &outlier->summary->outcome.device;
            put_device(out, arena, device->name, device);
            put_text(out, arena, device->host);
            put_text(out, arena, outlier->summary->path);
            put_text(out, arena, outlier->id);
            PUT_NUMBERS(out, outlier->value, outlier->typical);
            put_text(out, arena, outlier->unit);
            put_text(out, arena, outlier->difference);
            fputc('\n', out);
        }
}

void write_csv(FILE *out, const ReportSet *set) {
    if (set->parts & PART_BIT(PART_CLAIMS))
        write_claims(out, set);
    else if (set->parts & PART_BIT(PART_FLEET))
        write_outliers(out, set);
    else
        write_findings(out, set);
}

void write_points_header(FILE *out) {
    fputs("device,driver,simulated,report,probe,status,series,role,x_name,x_unit,y_name,y_unit,x,y,low,high,"
          "predicted,work,case,reason,samples_ns\n",
          out);
}

static void put_point(FILE *out, Arena *arena, const Point *point) {
    PUT_NUMBERS(out, point->x, point->y, point->low, point->high, point->predicted, point->work);
    put_text(out, arena, point->label);
    put_text(out, arena, point->reason);
    fputc(',', out);
    for (size_t i = 0; i < point->samples_ns.count; i++)
        fprintf(out, i ? " %.12g" : "%.12g", point->samples_ns.values[i]);
    fputc('\n', out);
}

void write_points(FILE *out, const ReportSet *set, const Report *report, const char *path,
                  const char *label) {
    Arena *arena = arena_new();

    FOR_EACH (ProbeRecord, probe, report->probes)
        FOR_EACH (Series, series, probe->series) {
            if (!report_set_picks_series(set, arena, probe->id, series))
                continue;
            const char *texts[] = {path,
                                   probe->id,
                                   probe_status_names[probe->status],
                                   series->id,
                                   role_names[series->role],
                                   series->x.name,
                                   series->x.unit,
                                   series->y.name,
                                   series->y.unit};
            Texts fields = {0};
            for (size_t i = 0; i < COUNT_OF(texts); i++)
                LIST_ADD(arena, fields, escape_csv(arena, texts[i]));
            const char *shared = texts_joined(arena, fields, ",");
            FOR_EACH (Point, point, series->points) {
                put_device(out, arena, text_or(label, report->device.name), &report->device);
                fprintf(out, ",%s", shared);
                put_point(out, arena, point);
            }
        }
    arena_free(arena);
}
