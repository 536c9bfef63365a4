#include "host/render/render.h"

#include "host/render/formats.h"

char *written_by(Writer *writer, const ReportSet *set) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = must_allocate(open_memstream(&text, &size));
    writer(out, set);
    fclose(out);
    return must_allocate(text);
}

void render_summary(FILE *out, ProbeSuite suite, const Report *report, bool colour) {
    ReportSet *set = report_set_of(suite, report);
    set->parts = SUMMARY_PARTS;
    set->colour = colour;
    write_text(out, set);
    report_set_free(set);
}

char *render_page(ProbeSuite suite, const Report *report) {
    ReportSet *set = report_set_of(suite, report);
    set->parts = DOCUMENT_PARTS;
    char *page = written_by(write_html, set);
    report_set_free(set);
    return page;
}
