/* The text format, which is also the screen that ends a run. It is safe for a terminal, and coloured on
 * request. */
#include "host/render/document.h"
#include "host/render/formats.h"
#include "host/render/terminal.h"
#include "host/render/wrap.h"

/* Later lines hang under the first one's text. */
static void print_prose(Terminal *terminal, Ink ink, size_t indent, const char *bullet, const char *text) {
    size_t hang = text_columns(bullet);
    Texts lines = text_wrapped(terminal->arena, text, SCREEN_COLUMNS - indent - hang);
    for (size_t i = 0; i < lines.count; i++) {
        terminal->pending = indent;
        put_field(terminal, ink, i ? "" : bullet, hang, false);
        put_field(terminal, ink, lines.items[i], SCREEN_COLUMNS, false);
        end_line(terminal);
    }
}

static void print_section(Terminal *terminal, const Section *section) {
    print_prose(terminal, INK_BOLD, 0, "", section->title);
    FOR_EACH (const char, paragraph, section->paragraphs)
        print_prose(terminal, NULL, INDENT, "", paragraph);
    FOR_EACH (const char, warning, section->warnings)
        print_prose(terminal, INK_PREDICTED, INDENT, "! ", warning);
    if (section->table)
        print_table(terminal, section->table);
    if (section->table && section->table->legend)
        print_prose(terminal, INK_DIM, INDENT, "", section->table->legend);
    if (section->plots.count)
        print_plots(terminal, section->plots);
    FOR_EACH (const char, item, section->items)
        print_prose(terminal, NULL, INDENT, "- ", item);
}

void write_text(FILE *out, const ReportSet *set) {
    Terminal terminal = {out, set->arena, set->colour};
    Sections sections = document_sections(set, set->parts, true);
    for (size_t i = 0; i < sections.count; i++) {
        if (i)
            end_line(&terminal);
        print_section(&terminal, sections.items[i]);
    }
}
