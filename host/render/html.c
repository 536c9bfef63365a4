/* The self-contained page: the device, its datasheet and the scoreboard of claims. */
#include "host/base/embedded.h"
#include "host/render/escape.h"
#include "host/render/formats.h"
#include "host/render/summary.h"
#include "host/render/wording.h"

#include <math.h>

/* So many of the headline findings that were measured head the page. */
enum { MAX_HEADLINES = 6 };

static const char *const column_classes[] = {
    [COLUMN_NUMBERS] = "number", [COLUMN_WORDS] = "words", [COLUMN_PROSE] = "prose"};

/* Each part has a link in the page's menu, and some have an introduction. */
static const struct {
    const char *link, *introduction;
} page_parts[PART_COUNT] = {
    [PART_FLEET] = {"Fleet"},
    [PART_FINDINGS] = {"Datasheet",
                       "Each parameter is inferred from timings or from counts made on the device, "
                       "never from the driver's answers. \"Absent\" means that the effect is "
                       "measurably not there; \"undetermined\" means that noise or a short sweep "
                       "hides it."},
    [PART_MEMORY] = {"Memory", "Read bandwidth and latency of each kind of memory, beside the documented "
                               "values for a Kepler GPU."},
    [PART_CLAIMS] = {"Claims",
                     "What four documents say about GPUs, and whether it holds here. A claim differs "
                     "\"as expected\" when its document spoke of other hardware; the factor is "
                     "measured over predicted."},
    [PART_NOTICES] = {"Notices"},
    [PART_ADVICE] = {"Advice"},
    [PART_METHODS] = {"Methods"}};

static void write_cell(FILE *out, const TableColumn *column, const Cell *cell, bool badge) {
    const Digits *digits = &cell->digits;
    print_xml(out, "<td class=\"%s\" data-heading=\"%s\"", column_classes[column->kind], column->heading);
    print_xml(out, cell->note ? " title=\"%s\">" : ">", cell->note);
    if (digits->value)
        print_xml(out, "<span class=\"figure\">%s%s</span>", digits->value, digits->unit);
    else if (cell->text && *cell->text)
        print_xml(out, "<span class=\"%s%s\">%s</span>\n", badge ? "badge " : "", tone_names[cell->tone],
                  cell->text);
    if (digits->low)
        print_xml(out, " <small>%s to %s</small>", digits->low, digits->high);
    fputs("</td>", out);
}

static void write_row(FILE *out, const ReportSet *set, const Section *section, const TableRow *row) {
    const Cell *cells = row->cells;
    if (section->part == PART_CLAIMS && set->parts & PART_BIT(PART_PLOTS) &&
        report_set_probe(set, row->probe))
        print_xml(out, "<tr><th scope=\"row\"><a href=\"#claim-%s\">%s</a> <code>%s</code>", row->id,
                  cells[0].text, row->id);
    else
        print_xml(out, "<tr><th scope=\"row\" title=\"%s\">%s", row->id, cells[0].text);
    if (section->part == PART_FINDINGS && !cells[1].digits.value && cells[1].note)
        print_xml(out, "<small>%s</small>\n", cells[1].note);
    fputs("</th>", out);
    for (size_t c = 1; c < section->table->columns.count; c++)
        write_cell(out, section->table->columns.items[c], &cells[c], section->part == PART_CLAIMS);
    fputs("</tr>\n", out);
}

/* The table has a body for each probe, under the probe's title. */
static void write_table(FILE *out, const ReportSet *set, const Section *section) {
    const Table *table = section->table;
    if (table->legend)
        print_xml(out, "<p class=\"muted\">%s</p>\n", table->legend);
    fputs("<div class=\"card scroll\"><table>\n<thead><tr>", out);
    FOR_EACH (const TableColumn, column, table->columns)
        print_xml(out, "<th class=\"%s\">%s</th>\n", column_classes[column->kind], column->heading);
    fputs("</tr></thead>\n<tbody>", out);
    const char *group = NULL;
    FOR_EACH (TableRow, row, table->rows) {
        const ProbeRecord *probe = report_set_probe(set, row->probe);
        if (!text_equal(row->probe, group)) {
            fputs(group ? "</tbody>\n<tbody>" : "", out);
            print_xml(out, "<tr class=\"group\"><th colspan=\"%zu\" scope=\"rowgroup\">",
                      table->columns.count);
            print_xml(out, "<a href=\"#probe-%s\">%s</a></th></tr>\n", row->probe,
                      text_or(probe ? probe->title : NULL, row->probe));
        }
        group = row->probe;
        write_row(out, set, section, row);
    }
    fputs("</tbody></table></div>\n", out);
}

static void write_filter(FILE *out, const Table *table) {
    static const char *const verdicts[TONE_COUNT] = {[TONE_GOOD] = "agrees",
                                                     [TONE_BAD] = "differs",
                                                     [TONE_EXPECTED] = "differs, as expected",
                                                     [TONE_UNSURE] = "inconclusive",
                                                     [TONE_MUTED] = "untested"};
    fprintf(out,
            "<div id=\"filter\" hidden><button aria-pressed=\"true\" value=\"\">all <b>%zu</b></button>\n",
            table->rows.count);
    for (Tone tone = TONE_GOOD; tone < TONE_COUNT; tone++) {
        size_t rows = 0;
        FOR_EACH (TableRow, row, table->rows) {
            bool found = false;
            for (size_t c = 0; c < table->columns.count; c++)
                found |= row->cells[c].tone == tone;
            rows += found;
        }
        if (rows)
            fprintf(out, "<button aria-pressed=\"false\" class=\"%s\" value=\"%s\">%s <b>%zu</b></button>\n",
                    tone_names[tone], tone_names[tone], verdicts[tone], rows);
    }
    fputs("<input type=\"search\" placeholder=\"Search the claims\" aria-label=\"Search the claims\"></div>\n"
          "<p id=\"no-match\" role=\"status\" hidden>No claim matches.</p>\n",
          out);
}

static void write_section(FILE *out, const ReportSet *set, const Section *section) {
    print_xml(out, "<section id=\"%s\">\n<h2>%s</h2>\n", part_names[section->part], section->title);
    if (page_parts[section->part].introduction)
        print_xml(out, "<p class=\"muted\">%s</p>\n", page_parts[section->part].introduction);
    if (section->part != PART_CLAIMS || set->devices.count > 1) /* The filter has a lone device's tally. */
        print_each(out, print_xml, "<p>%s</p>\n", section->paragraphs);
    if (section->part == PART_CLAIMS && section->table)
        write_filter(out, section->table);
    if (section->table)
        write_table(out, set, section);
    if (section->items.count) {
        fputs("<ul class=\"card\">\n", out);
        print_each(out, print_xml, "<li>%s</li>\n", section->items);
        fputs("</ul>\n", out);
    }
    fputs("</section>\n", out);
}

static void write_headlines(FILE *out, const ReportSet *set) {
    Texts ids = headline_ids(set);
    fputs("<div class=\"headlines\">", out);
    for (size_t i = 0, shown = 0; i < ids.count && shown < MAX_HEADLINES; i++) {
        const Finding *finding = report_finding(set->devices.items[0]->report, ids.items[i]);
        if (!finding || finding->state != MEASURED || !isfinite(finding->value))
            continue;
        Digits digits =
            digits_of(set->arena, finding_reading(finding), scale_for(finding->value, finding->unit));
        print_xml(out, "<div class=\"card\"><b>%s<small>%s</small></b>%s</div>\n", digits.value, digits.unit,
                  text_or(finding->title, finding->id));
        shown++;
    }
    fputs("</div>\n", out);
}

static void write_top(FILE *out, const ReportSet *set, const Section *device) {
    print_xml(
        out,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
        "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n<link rel=\"icon\" href=\"data:,\">\n"
        "<title>%s: warpgauge</title>\n",
        device->title);
    fprintf(out, "<style>\n%s</style>\n", embedded_file("host/render/assets/page.css"));
    print_xml(out, "<header>\n<p class=\"brand\">warpgauge</p>\n<h1>%s</h1>\n", device->title);
    print_each(out, print_xml, "<p class=\"muted\">%s</p>\n", device->paragraphs);
    print_each(out, print_xml, "<p class=\"warning\">%s</p>\n", device->warnings);
    if (set->devices.count == 1 && !set->patterns.count)
        write_headlines(out, set);
    fputs("</header>\n", out);
}

void write_html(FILE *out, const ReportSet *set) {
    bool chapters = set->parts & PART_BIT(PART_PLOTS);
    Sections sections =
        document_sections(set, (set->parts | PART_BIT(PART_DEVICE)) & ~PART_BIT(PART_PLOTS), false);
    write_top(out, set, sections.items[0]);
    fputs("<nav><div>", out);
    FOR_EACH (const Section, section, sections)
        if (section->part != PART_DEVICE)
            fprintf(out, "<a href=\"#%s\">%s</a>", part_names[section->part], page_parts[section->part].link);
    fprintf(out, "%s</div></nav>\n<main>\n", chapters ? "<a href=\"#probes\">Probes</a>" : "");
    for (size_t i = 1; i < sections.count; i++)
        write_section(out, set, sections.items[i]);
    if (chapters)
        html_probes(out, set);
    fprintf(out, "</main>\n<div id=\"tip\" role=\"tooltip\" hidden></div>\n<script>\n%s</script>\n</html>\n",
            embedded_file("host/render/assets/page.js"));
}
