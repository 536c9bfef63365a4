/* The text format, which is also the screen that ends a run. */
#include "host/render/document.h"
#include "host/render/formats.h"
#include "host/render/terminal.h"

enum { INDENT = 2 };

static void print_wrapped(Terminal *terminal, Ink ink, const char *bullet, Texts texts) {
    size_t hang = text_columns(bullet);
    FOR_EACH (const char, text, texts) {
        Texts lines = text_wrapped(terminal->arena, text, SCREEN_COLUMNS - INDENT - hang);
        for (size_t i = 0; i < lines.count; i++) {
            terminal->pending = INDENT;
            terminal_put(terminal, ink, i ? "" : bullet, hang, false);
            terminal_put(terminal, ink, lines.items[i], 0, false);
            terminal_end_line(terminal);
        }
    }
}

static void print_section(Terminal *terminal, const Section *section) {
    Texts title = text_wrapped(terminal->arena, section->title, SCREEN_COLUMNS);
    FOR_EACH (const char, line, title) {
        terminal_put(terminal, INK_BOLD, line, 0, false);
        terminal_end_line(terminal);
    }
    print_wrapped(terminal, NULL, "", section->paragraphs);
    print_wrapped(terminal, INK_PREDICTED, "! ", section->warnings);
    if (section->table)
        terminal_table(terminal, section->table);
    if (section->plots.count)
        terminal_plots(terminal, section->plots);
    print_wrapped(terminal, NULL, "- ", section->items);
}

void write_text(FILE *out, const ReportSet *set) {
    Terminal terminal = {out, set->arena, set->colour};
    Sections sections = document_sections(set, set->parts, true);
    const Section *recap = document_summary(set);
    FOR_EACH (const Section, section, sections) {
        if (section != sections.items[0])
            terminal_end_line(&terminal);
        print_section(&terminal, section);
        if (recap && section->part == PART_CLAIMS) {
            terminal_end_line(&terminal);
            print_section(&terminal, recap);
        }
    }
}
