/* The text format, which is also the screen that ends a run. */
#include "host/render/formats.h"
#include "host/render/summary.h"
#include "host/render/terminal.h"

/* Later lines hang under the first one's text. */
static void print_wrapped(Terminal *terminal, Ink ink, size_t indent, const char *bullet, const char *text) {
    size_t hang = text_columns(bullet);
    Texts lines = text_wrapped(terminal->arena, text, SCREEN_COLUMNS - indent - hang);
    for (size_t i = 0; i < lines.count; i++) {
        terminal->pending = indent;
        terminal_put(terminal, ink, i ? "" : bullet, hang, false);
        terminal_put(terminal, ink, lines.items[i], 0, false);
        terminal_end_line(terminal);
    }
}

static void print_section(Terminal *terminal, const Section *section) {
    print_wrapped(terminal, INK_BOLD, 0, "", section->title);
    FOR_EACH (const char, paragraph, section->paragraphs)
        print_wrapped(terminal, NULL, INDENT, "", paragraph);
    FOR_EACH (const char, warning, section->warnings)
        print_wrapped(terminal, INK_PREDICTED, INDENT, "! ", warning);
    if (section->table)
        terminal_table(terminal, section->table);
    if (section->table && section->table->legend)
        print_wrapped(terminal, INK_DIM, INDENT, "", section->table->legend);
    if (section->plots.count)
        terminal_plots(terminal, section->plots);
    FOR_EACH (const char, item, section->items)
        print_wrapped(terminal, NULL, INDENT, "- ", item);
}

void write_text(FILE *out, const ReportSet *set) {
    Terminal terminal = {out, set->arena, set->colour};
    Sections sections = document_sections(set, set->parts, true);
    const Section *summary = summary_section(set);
    FOR_EACH (const Section, section, sections) {
        if (section != sections.items[0])
            terminal_end_line(&terminal);
        print_section(&terminal, section);
        if (summary && section->part == PART_CLAIMS) {
            terminal_end_line(&terminal);
            print_section(&terminal, summary);
        }
    }
}
