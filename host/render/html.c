/* The self-contained page: the device, its datasheet and the scoreboard of claims. */
#include "host/render/html.h"

#include "host/base/embedded.h"
#include "host/base/text.h"
#include "host/render/document.h"
#include "host/render/escape.h"
#include "host/render/formats.h"
#include "host/render/tables.h"
#include "host/render/wording.h"

/* Each tone's class in page.css, and its name in the scoreboard's filter. */
static const struct {
    const char *style, *filter;
} tones[] = {[TONE_PLAIN] = {"plain"},
             [TONE_GOOD] = {"good", "agrees"},
             [TONE_BAD] = {"bad", "differs"},
             [TONE_EXPECTED] = {"expected", "differs, as expected"},
             [TONE_UNSURE] = {"unsure", "inconclusive"},
             [TONE_MUTED] = {"muted", "untested"}};

/* The first so many of the headline findings that were measured head the page. */
enum { MAX_HEADLINES = 6 };

void html_element(FILE *out, Arena *arena, const char *tag, const char *style, const char *text) {
    if (text && *text)
        fprintf(out, "<%s%s>%s</%s>\n", tag, style ? arena_format(arena, " class=\"%s\"", style) : "",
                escape_xml(arena, text), tag);
}

void html_badge(FILE *out, Arena *arena, const Cell *cell) {
    html_element(out, arena, "span", arena_format(arena, "badge %s", tones[cell->tone].style), cell->text);
}

static void write_each(FILE *out, Arena *arena, const char *tag, const char *style, Texts texts) {
    FOR_EACH (const char, text, texts)
        html_element(out, arena, tag, style, text);
}

static void write_value(FILE *out, Arena *arena, const Cell *cell, bool badge) {
    Digits digits = cell->digits;
    if (digits.value) {
        fprintf(out, "<span class=\"figure\">%s%s</span>", digits.value, escape_xml(arena, digits.unit));
        if (digits.low)
            fprintf(out, " <small>%s to %s</small>", digits.low, digits.high);
    } else if (badge) {
        html_badge(out, arena, cell);
    } else {
        html_element(out, arena, "span", tones[cell->tone].style, cell->text);
    }
}

static const char *column_style(const TableColumn *column) {
    return column->kind == COLUMN_NUMBERS ? "number" : column->kind == COLUMN_PROSE ? "prose" : "words";
}

static void write_row_heading(FILE *out, const ReportSet *set, const Section *section, const TableRow *row) {
    Arena *arena = set->arena;
    const char *text = escape_xml(arena, row->cells[0].text), *id = escape_xml(arena, text_or(row->id, ""));
    bool linked =
        section->part == PART_CLAIMS && set->parts & PART_BIT(PART_PLOTS) && html_probe(set, row->probe);
    if (linked)
        fprintf(out, "<th scope=\"row\"><a href=\"#claim-%s\">%s</a> <code>%s</code>", id, text, id);
    else
        fprintf(out, "<th scope=\"row\" title=\"%s\">%s", id, text);
    const Cell *result = &row->cells[1];
    if (section->part == PART_FINDINGS && !result->digits.value)
        html_element(out, arena, "small", NULL, result->note);
    fputs("</th>", out);
}

static void write_row(FILE *out, const ReportSet *set, const Section *section, const TableRow *row) {
    Arena *arena = set->arena;
    fputs("<tr>", out);
    write_row_heading(out, set, section, row);
    for (size_t c = 1; c < section->table->columns.count; c++) {
        const TableColumn *column = section->table->columns.items[c];
        const Cell *cell = &row->cells[c];
        fprintf(out, "<td class=\"%s\" data-heading=\"%s\"", column_style(column),
                escape_xml(arena, column->heading));
        if (cell->note)
            fprintf(out, " title=\"%s\"", escape_xml(arena, cell->note));
        fputc('>', out);
        write_value(out, arena, cell, section->part == PART_CLAIMS);
        fputs("</td>", out);
    }
    fputs("</tr>\n", out);
}

/* A body for each probe, under the probe's title. */
static void write_table(FILE *out, const ReportSet *set, const Section *section) {
    Arena *arena = set->arena;
    const Table *table = section->table;
    fputs("<div class=\"card scroll\"><table>\n<thead><tr>", out);
    FOR_EACH (const TableColumn, column, table->columns)
        html_element(out, arena, "th", column_style(column), column->heading);
    fputs("</tr></thead>\n", out);
    for (size_t r = 0; r < table->rows.count; r++) {
        const TableRow *row = table->rows.items[r];
        if (r == 0 || !text_equal(row->probe, table->rows.items[r - 1]->probe)) {
            const ProbeRecord *probe = html_probe(set, row->probe);
            fputs(r ? "</tbody>\n<tbody>" : "<tbody>", out);
            if (row->probe)
                fprintf(out,
                        "<tr class=\"group\"><th colspan=\"%zu\" scope=\"rowgroup\"><a "
                        "href=\"#probe-%s\">%s</a></th></tr>\n",
                        table->columns.count, escape_xml(arena, row->probe),
                        escape_xml(arena, text_or(probe ? probe->title : NULL, row->probe)));
        }
        write_row(out, set, section, row);
    }
    fputs("</tbody></table></div>\n", out);
}

static void write_filter(FILE *out, const Table *table) {
    fprintf(out,
            "<div id=\"filter\" hidden><button aria-pressed=\"true\" value=\"\">all <b>%zu</b></button>\n",
            table->rows.count);
    for (Tone tone = TONE_GOOD; tone < COUNT_OF(tones); tone++) {
        size_t rows = 0;
        FOR_EACH (TableRow, row, table->rows) {
            bool found = false;
            for (size_t c = 0; c < table->columns.count; c++)
                found |= row->cells[c].tone == tone;
            rows += found;
        }
        if (rows)
            fprintf(out, "<button aria-pressed=\"false\" class=\"%s\" value=\"%s\">%s <b>%zu</b></button>\n",
                    tones[tone].style, tones[tone].style, tones[tone].filter, rows);
    }
    fputs("<input type=\"search\" placeholder=\"Search the claims\" aria-label=\"Search the claims\"></div>\n"
          "<p id=\"no-match\" role=\"status\" hidden>No claim matches.</p>\n",
          out);
}

static const char *introduction(Part part) {
    switch (part) {
    case PART_FINDINGS:
        return "Each parameter is inferred from timings or from counts made on the device, never from the "
               "driver's "
               "answers. \"Absent\" means that the effect is measurably not there; \"undetermined\" means "
               "that noise "
               "or a short sweep hides it.";
    case PART_MEMORY:
        return "Read bandwidth and latency of each kind of memory, beside the documents' figures for a "
               "Kepler GPU.";
    case PART_CLAIMS:
        return "What four documents say about GPUs, and whether it holds here. A claim differs \"as "
               "expected\" when "
               "its document spoke of other hardware; the factor is measured over predicted.";
    default:
        return NULL;
    }
}

static void write_section(FILE *out, const ReportSet *set, const Section *section) {
    Arena *arena = set->arena;
    fprintf(out, "<section id=\"%s\">\n", part_names[section->part]);
    html_element(out, arena, "h2", NULL, section->title);
    html_element(out, arena, "p", "muted", introduction(section->part));
    if (section->part != PART_CLAIMS || set->devices.count > 1)
        write_each(out, arena, "p", NULL, section->paragraphs);
    if (section->part == PART_CLAIMS && section->table)
        write_filter(out, section->table);
    if (section->table)
        write_table(out, set, section);
    if (section->items.count) {
        fputs("<ul class=\"card\">\n", out);
        write_each(out, arena, "li", NULL, section->items);
        fputs("</ul>\n", out);
    }
    fputs("</section>\n", out);
}

static void write_headlines(FILE *out, Arena *arena, const Report *report) {
    fputs("<div class=\"headlines\">", out);
    for (size_t i = 0, shown = 0; headlines[i] && shown < MAX_HEADLINES; i++) {
        const Finding *finding = report_finding(report, headlines[i]);
        Cell cell =
            finding ? finding_cell(arena, finding, scale_for(finding->value, finding->unit)) : (Cell){0};
        if (!cell.digits.value)
            continue;
        fprintf(out, "<div class=\"card\"><b>%s<small>%s</small></b>%s</div>\n", cell.digits.value,
                escape_xml(arena, cell.digits.unit), escape_xml(arena, text_or(finding->title, finding->id)));
        shown++;
    }
    fputs("</div>\n", out);
}

static void write_top(FILE *out, const ReportSet *set, const Section *device) {
    Arena *arena = set->arena;
    fprintf(out,
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
            "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n<link rel=\"icon\" href=\"data:,\">\n"
            "<title>%s: warpgauge</title>\n<style>\n%s</style>\n<header>\n<p class=\"brand\">warpgauge</p>\n",
            escape_xml(arena, device->title), embedded_file("host/render/assets/page.css"));
    html_element(out, arena, "h1", NULL, device->title);
    write_each(out, arena, "p", "muted", device->paragraphs);
    write_each(out, arena, "p", "warning", device->warnings);
    if (set->devices.count == 1 && !set->patterns.count)
        write_headlines(out, arena, set->devices.items[0]->report);
    fputs("</header>\n", out);
}

void write_html(FILE *out, const ReportSet *set) {
    static const char *const links[PART_COUNT] = {
        [PART_FLEET] = "Fleet",    [PART_FINDINGS] = "Datasheet", [PART_MEMORY] = "Memory",
        [PART_CLAIMS] = "Claims",  [PART_NOTICES] = "Notices",    [PART_ADVICE] = "Advice",
        [PART_METHODS] = "Methods"};
    bool chapters = set->parts & PART_BIT(PART_PLOTS);
    Sections sections =
        document_sections(set, (set->parts | PART_BIT(PART_DEVICE)) & ~PART_BIT(PART_PLOTS), false);
    write_top(out, set, sections.items[0]);
    fputs("<nav><div>", out);
    FOR_EACH (const Section, section, sections)
        if (links[section->part])
            fprintf(out, "<a href=\"#%s\">%s</a>", part_names[section->part], links[section->part]);
    fprintf(out, "%s</div></nav>\n<main>\n", chapters ? "<a href=\"#probes\">Probes</a>" : "");
    for (size_t i = 1; i < sections.count; i++)
        write_section(out, set, sections.items[i]);
    if (chapters)
        html_probes(out, set);
    fprintf(out, "</main>\n<div id=\"tip\" role=\"tooltip\" hidden></div>\n<script>\n%s</script>\n</html>\n",
            embedded_file("host/render/assets/page.js"));
}
