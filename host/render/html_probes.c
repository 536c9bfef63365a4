/* The page's chapters: for each probe its question, plots, verdicts and kernel. */
#include "host/base/embedded.h"
#include "host/base/text.h"
#include "host/probe/probe.h"
#include "host/render/escape.h"
#include "host/render/html.h"
#include "host/render/svg.h"
#include "host/render/tables.h"
#include "host/render/wording.h"

#include <string.h>

const ProbeRecord *html_probe(const ReportSet *set, const char *id) {
    FOR_EACH (DeviceResults, results, set->devices)
        if (id && report_probe(results->report, id))
            return report_probe(results->report, id);
    return NULL;
}

static void write_warnings(FILE *out, const ReportSet *set, const char *id) {
    Arena *arena = set->arena;
    FOR_EACH (DeviceResults, results, set->devices) {
        const ProbeRecord *probe = report_probe(results->report, id);
        if (!probe)
            continue;
        const char *warnings[] = {
            probe_trouble(arena, probe),
            probe->disturbed ? "Other work on the machine disturbed this probe." : NULL,
            probe->timer_reason ? arena_format(arena, "Timed with the host's clock: %s", probe->timer_reason)
                                : NULL};
        for (size_t i = 0; i < COUNT_OF(warnings); i++)
            if (warnings[i])
                html_element(out, arena, "p", "warning", about_device(set, results, warnings[i]));
    }
}

/* The probe's measured findings, where there is one device to speak of. */
static void write_found(FILE *out, const ReportSet *set, const char *probe) {
    Arena *arena = set->arena;
    if (set->devices.count > 1)
        return;
    fputs("<ul class=\"found\">", out);
    FOR_EACH (Finding, finding, set->devices.items[0]->report->findings)
        if (finding->state == MEASURED && text_equal(finding->probe, probe))
            fprintf(out, "<li class=\"card\">%s: <b>%s</b></li>\n",
                    escape_xml(arena, text_or(finding->title, finding->id)),
                    escape_xml(arena, reading_brief(arena, finding_reading(finding), finding->unit)));
    fputs("</ul>\n", out);
}

/* A lone value with nothing beside it is a finding, not a picture. */
static bool shows_a_comparison(const Plot *plot) {
    return plot->featured || plot->curves.count != 1 || plot->curves.items[0]->count > 1 ||
           plot_predictions(plot);
}

static void write_plots(FILE *out, Arena *arena, Plots plots, const char *probe) {
    fputs("<div class=\"plots\">\n", out);
    for (int featured = 1; featured >= 0; featured--)
        FOR_EACH (const Plot, plot, plots)
            if (text_equal(plot->probe, probe) && plot->featured == featured && shows_a_comparison(plot)) {
                fprintf(out, "<figure class=\"card\" data-plot=\"%s\">", escape_xml(arena, plot->id));
                svg_inline(out, arena, plot);
                fputs("</figure>\n", out);
            }
    fputs("</div>\n", out);
}

static void write_aside(FILE *out, Arena *arena, const char *heading, const char *text) {
    if (text && *text)
        fprintf(out, "<p class=\"aside\"><b>%s</b> %s</p>\n", heading,
                escape_xml(arena, as_sentence(arena, text)));
}

static void write_claim(FILE *out, const ReportSet *set, const Claim *claim) {
    Arena *arena = set->arena;
    fprintf(out, "<li id=\"claim-%s\">", escape_xml(arena, claim->id));
    html_element(out, arena, "h4", NULL, as_sentence(arena, claim->statement));
    FOR_EACH (DeviceResults, results, set->devices) {
        const Claim *own = report_claim(results->report, claim->id);
        if (!own)
            continue;
        Cell verdict = verdict_cell(arena, own);

        fputs("<p>", out);
        html_badge(out, arena, &verdict);
        html_element(out, arena, "span", NULL, about_device(set, results, verdict_sentence(arena, own)));

        fputs("</p>\n", out);
    }
    write_aside(out, arena, "Correction.", claim->correction);
    write_aside(out, arena, "Rule.", claim->rule);
    html_element(out, arena, "p", "aside",
                 arena_format(arena, "%s; from document %s; scope: %s", claim->id,
                              text_or(claim->documents, "unknown"), text_or(claim->scope, "unknown")));
    fputs("</li>\n", out);
}

/* Comments are set apart, since they explain the experiment. */
static void write_source(FILE *out, Arena *arena, const char *source) {
    fputs("<pre>", out);
    for (const char *start = NULL, *end = NULL;
         (start = strstr(source, "/*")) && (end = strstr(start, "*/"));) {
        end += strlen("*/");
        fprintf(out, "%s<i>%s</i>",
                escape_xml(arena, arena_format(arena, "%.*s", (int)(start - source), source)),
                escape_xml(arena, arena_format(arena, "%.*s", (int)(end - start), start)));
        source = end;
    }
    fprintf(out, "%s</pre>", escape_xml(arena, source));
}

static void write_listing(FILE *out, Arena *arena, const char *heading, const char *name) {
    const char *path = arena_format(arena, "kernels/%s.cl", name);
    if (!embedded_file(path))
        return;
    fprintf(out, "<details class=\"card\"><summary>%s, <code>%s</code></summary>\n", heading, path);
    write_source(out, arena, embedded_file(path));
    fputs("</details>\n", out);
}

/* Reports hold only a hash of the kernel, so the source shown is this program's. */
static void write_kernel(FILE *out, const ReportSet *set, const char *id) {
    Arena *arena = set->arena;
    const Probe *known = suite_probe(set->suite, id);
    if (!known) {
        html_element(out, arena, "p", "aside", "This version of warpgauge does not have the probe's kernel.");
        return;
    }
    FOR_EACH (DeviceResults, results, set->devices) {
        const ProbeRecord *probe = report_probe(results->report, id);
        if (probe && probe->kernel_hash && !text_equal(probe->kernel_hash, probe_kernel_hash(arena, known)))
            html_element(out, arena, "p", "warning",
                         about_device(set, results,
                                      "Measured with another version of the kernel than the one below."));
    }
    write_listing(out, arena, "The kernel", known->id);
}

static void write_build_logs(FILE *out, const ReportSet *set, const DeviceResults *results, const char *id) {
    Arena *arena = set->arena;
    const ProbeRecord *probe = report_probe(results->report, id);
    Texts logs = {0};
    if (!probe)
        return;
    FOR_EACH (Build, build, probe->builds)
        if (build->log && *build->log)
            LIST_ADD(arena, logs,
                     arena_format(arena, "Options: %s\n%s", text_or(build->options, "none"), build->log));
    if (!logs.count)
        return;
    fputs("<details class=\"card\">", out);
    html_element(out, arena, "summary", NULL, about_device(set, results, "The compiler's messages"));
    html_element(out, arena, "pre", NULL, texts_joined(arena, logs, "\n\n"));
    fputs("</details>\n", out);
}

static void write_chapter(FILE *out, const ReportSet *set, const ProbeRecord *probe, Plots plots,
                          Claims claims) {
    Arena *arena = set->arena;
    fprintf(out, "<article id=\"probe-%s\">\n", escape_xml(arena, probe->id));
    html_element(out, arena, "h3", NULL, text_or(probe->title, probe->id));
    html_element(out, arena, "p", "question", probe->question);
    const Probe *known = suite_probe(set->suite, probe->id);
    html_element(out, arena, "p", "method", known ? known->method : NULL);
    write_warnings(out, set, probe->id);
    write_found(out, set, probe->id);
    write_plots(out, arena, plots, probe->id);
    fputs("<ul class=\"verdicts card\">", out);
    FOR_EACH (const Claim, claim, claims)
        if (text_equal(claim->probe, probe->id))
            write_claim(out, set, claim);
    fputs("</ul>\n", out);
    write_kernel(out, set, probe->id);
    FOR_EACH (DeviceResults, results, set->devices)
        write_build_logs(out, set, results, probe->id);
    fputs("</article>\n", out);
}

static bool is_picked(const ReportSet *set, const char *probe, Plots plots, Claims claims) {
    FOR_EACH (const Plot, plot, plots)
        if (text_equal(plot->probe, probe))
            return true;
    FOR_EACH (const Claim, claim, claims)
        if (text_equal(claim->probe, probe))
            return true;
    return report_set_rank(set, probe, probe) >= 0;
}

void html_probes(FILE *out, const ReportSet *set) {
    Arena *arena = set->arena;
    Plots plots = report_set_plots(set);
    Claims claims = report_set_claims(set);
    LIST_OF(const ProbeRecord) shown = {0};
    FOR_EACH (DeviceResults, results, set->devices)
        FOR_EACH (ProbeRecord, probe, results->report->probes)
            if (html_probe(set, probe->id) == probe && is_picked(set, probe->id, plots, claims))
                LIST_ADD(arena, shown, probe);
    fputs("<section id=\"probes\">\n<h2>Probes</h2>\n<p class=\"muted\">One experiment each. Points are "
          "medians with "
          "their intervals; dashed lines and upright ticks are what the documents predict. Point at a value, "
          "or tap "
          "it, to read it.</p>\n<p class=\"contents\">",
          out);
    FOR_EACH (const ProbeRecord, probe, shown)
        fprintf(out, "<a href=\"#probe-%s\">%s</a>\n", escape_xml(arena, probe->id),
                escape_xml(arena, text_or(probe->title, probe->id)));
    fputs("</p>\n<p class=\"aside\">The documents:", out);
    for (const char *const *results = document_subjects; *results; results++)
        fprintf(out, "<br>%s", *results);
    fputs("</p>\n", out);
    FOR_EACH (const ProbeRecord, probe, shown)
        write_chapter(out, set, probe, plots, claims);
    if (shown.count)
        write_listing(out, arena, "What every kernel starts with", "common");
    fputs("</section>\n", out);
}
