/* The page has a chapter for each probe, with its question, plots, verdicts and kernel. */
#include "host/base/embedded.h"
#include "host/render/escape.h"
#include "host/render/formats.h"
#include "host/render/wording.h"

#include <string.h>

/* Writes nothing for an empty text. */
static void write_paragraph(FILE *out, const char *style, const char *text) {
    if (text && *text)
        print_xml(out, "<p class=\"%s\">%s</p>\n", style, text);
}

static void write_warnings(FILE *out, const ReportSet *set, const DeviceResults *results, const char *id) {
    const ProbeRecord *probe = report_probe(results->report, id);
    if (!probe)
        return;
    const char *warnings[] = {
        probe_trouble(set->arena, probe),
        probe->disturbed ? "Other work on the machine disturbed this probe." : NULL,
        probe->timer_reason ? arena_format(set->arena, "Timed with the host's clock: %s", probe->timer_reason)
                            : NULL};
    for (size_t i = 0; i < COUNT_OF(warnings); i++)
        if (warnings[i])
            write_paragraph(out, "warning", about_device(set, results, warnings[i]));
}

static void write_findings(FILE *out, Arena *arena, const Report *report, const char *probe) {
    fputs("<ul class=\"found\">", out);
    FOR_EACH (Finding, finding, report->findings)
        if (finding->state == MEASURED && text_equal(finding->probe, probe))
            print_xml(out, "<li class=\"card\">%s: <b>%s</b></li>\n", text_or(finding->title, finding->id),
                      reading_brief(arena, finding_reading(finding), finding->unit));
    fputs("</ul>\n", out);
}

/* A plot of a single value without a prediction says no more than the finding does. */
static bool shows_a_comparison(const Plot *plot) {
    return plot->featured || plot->curves.count != 1 || plot->curves.items[0]->dots.count > 1 ||
           plot->predictions;
}

static void write_plots(FILE *out, Arena *arena, Plots plots, const char *probe) {
    fputs("<div class=\"plots\">\n", out);
    for (int featured = 1; featured >= 0; featured--)
        FOR_EACH (const Plot, plot, plots)
            if (text_equal(plot->probe, probe) && plot->featured == featured && shows_a_comparison(plot)) {
                print_xml(out, "<figure class=\"card\" data-plot=\"%s\">", plot->id);
                svg_inline(out, arena, plot);
                fputs("</figure>\n", out);
            }
    fputs("</div>\n", out);
}

static void write_claim(FILE *out, const ReportSet *set, const Claim *claim) {
    Arena *arena = set->arena;
    print_xml(out, "<li id=\"claim-%s\"><h4>%s</h4>\n", claim->id, as_sentence(arena, claim->statement));
    FOR_EACH (DeviceResults, results, set->devices) {
        const Claim *own = report_claim(results->report, claim->id);
        if (!own)
            continue;
        Cell verdict = verdict_cell(arena, own);
        print_xml(out, "<p><span class=\"badge %s\">%s</span>\n<span>%s</span>\n</p>\n",
                  tone_names[verdict.tone], verdict.text,
                  about_device(set, results, verdict_sentence(arena, own)));
    }
    if (claim->correction)
        print_xml(out, "<p class=\"aside\"><b>Correction.</b> %s</p>\n",
                  as_sentence(arena, claim->correction));
    if (claim->rule)
        print_xml(out, "<p class=\"aside\"><b>Rule.</b> %s</p>\n", as_sentence(arena, claim->rule));
    print_xml(out, "<p class=\"aside\">%s; from document %s; scope: %s</p>\n</li>\n", claim->id,
              text_or(claim->documents, "unknown"), text_or(claim->scope, "unknown"));
}

/* Comments are set in italics, since they explain the experiment. */
static void write_listing(FILE *out, Arena *arena, const char *heading, const char *name) {
    const char *path = arena_format(arena, "kernels/%s.cl", name), *source = embedded_file(path);
    if (!source)
        return;
    print_xml(out, "<details class=\"card\"><summary>%s, <code>%s</code></summary>\n<pre>", heading, path);
    for (const char *start, *end; (start = strstr(source, "/*")) && (end = strstr(start, "*/"));
         source = end) {
        end += strlen("*/");
        print_xml(out, "%s<i>%s</i>", arena_format(arena, "%.*s", (int)(start - source), source),
                  arena_format(arena, "%.*s", (int)(end - start), start));
    }
    print_xml(out, "%s</pre></details>\n", source);
}

/* Reports hold only a hash of the kernel, so the source shown is this program's. */
static void write_kernel(FILE *out, const ReportSet *set, const Probe *known) {
    const char *hash = probe_kernel_hash(set->arena, known);
    FOR_EACH (DeviceResults, results, set->devices) {
        const ProbeRecord *probe = report_probe(results->report, known->id);
        if (probe && probe->kernel_hash && !text_equal(probe->kernel_hash, hash))
            write_paragraph(out, "warning",
                            about_device(set, results,
                                         "Measured with another version of the kernel than the one below."));
    }
    write_listing(out, set->arena, "The kernel", known->id);
}

static void write_build_logs(FILE *out, const ReportSet *set, const DeviceResults *results, const char *id) {
    const ProbeRecord *probe = report_probe(results->report, id);
    if (!probe)
        return;
    Texts logs = {0};
    FOR_EACH (Build, build, probe->builds)
        if (build->log && *build->log)
            texts_add(set->arena, &logs, "Options: %s\n%s", text_or(build->options, "none"), build->log);
    if (logs.count)
        print_xml(out, "<details class=\"card\"><summary>%s</summary>\n<pre>%s</pre>\n</details>\n",
                  about_device(set, results, "The compiler's messages"),
                  texts_joined(set->arena, logs, "\n\n"));
}

static void write_chapter(FILE *out, const ReportSet *set, const ProbeRecord *probe, Plots plots,
                          Claims claims) {
    const Probe *known = suite_probe(set->suite, probe->id);
    print_xml(out, "<article id=\"probe-%s\">\n<h3>%s</h3>\n", probe->id, text_or(probe->title, probe->id));
    write_paragraph(out, "question", probe->question);
    write_paragraph(out, "method", known ? known->method : NULL);
    FOR_EACH (DeviceResults, results, set->devices)
        write_warnings(out, set, results, probe->id);
    if (set->devices.count == 1)
        write_findings(out, set->arena, set->devices.items[0]->report, probe->id);
    write_plots(out, set->arena, plots, probe->id);
    fputs("<ul class=\"verdicts card\">", out);
    FOR_EACH (const Claim, claim, claims)
        if (text_equal(claim->probe, probe->id))
            write_claim(out, set, claim);
    fputs("</ul>\n", out);
    if (known)
        write_kernel(out, set, known);
    else
        write_paragraph(out, "aside", "This version of warpgauge does not have the probe's kernel.");
    FOR_EACH (DeviceResults, results, set->devices)
        write_build_logs(out, set, results, probe->id);
    fputs("</article>\n", out);
}

static bool is_picked(const ReportSet *set, const char *probe, Plots plots, Claims claims) {
    bool picked = report_set_picks(set, probe, probe);
    FOR_EACH (const Plot, plot, plots)
        picked |= text_equal(plot->probe, probe);
    FOR_EACH (const Claim, claim, claims)
        picked |= text_equal(claim->probe, probe);
    return picked;
}

void html_probes(FILE *out, const ReportSet *set) {
    Plots plots = report_set_plots(set);
    Claims claims = report_set_claims(set);
    LIST_OF(const ProbeRecord) shown = {0};
    FOR_EACH (DeviceResults, results, set->devices)
        FOR_EACH (ProbeRecord, probe, results->report->probes)
            if (report_set_probe(set, probe->id) == probe && is_picked(set, probe->id, plots, claims))
                LIST_ADD(set->arena, shown, probe);
    fputs("<section id=\"probes\">\n<h2>Probes</h2>\n<p class=\"muted\">One experiment each. Points are "
          "medians with their 95% confidence intervals; dashed lines and upright ticks are what the "
          "documents predict. Point at a value, or tap it, to read it.</p>\n<p class=\"contents\">",
          out);
    FOR_EACH (const ProbeRecord, probe, shown)
        print_xml(out, "<a href=\"#probe-%s\">%s</a>\n", probe->id, text_or(probe->title, probe->id));
    fputs("</p>\n<p class=\"aside\">The documents:", out);
    for (const char *const *subject = document_subjects; *subject; subject++)
        fprintf(out, "<br>%s", *subject);
    fputs("</p>\n", out);
    FOR_EACH (const ProbeRecord, probe, shown)
        write_chapter(out, set, probe, plots, claims);
    if (shown.count)
        write_listing(out, set->arena, "What every kernel starts with", "common");
    fputs("</section>\n", out);
}
