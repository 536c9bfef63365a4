/* Markdown with GitHub's and GitLab's tables, for a job summary or a wiki. */
#include "host/render/document.h"
#include "host/render/escape.h"
#include "host/render/formats.h"

static void write_cell(FILE *out, Arena *arena, const Cell *cell, bool with_note) {
    Digits digits = cell->digits;
    if (digits.value) {
        digits.unit = escape_markdown(arena, digits.unit);
        fprintf(out, "| %s ", digits_text(arena, digits));
        return;
    }
    fprintf(out, cell->tone == TONE_BAD ? "| **%s**" : "| %s",
            escape_markdown(arena, cell_text(arena, cell)));
    if (with_note && cell->note && cell->tone != TONE_GOOD)
        fprintf(out, ": %s", escape_markdown(arena, cell->note));
    fputc(' ', out);
}

static void write_table(FILE *out, const Table *table) {
    FOR_EACH (const TableColumn, column, table->columns)
        fprintf(out, "| %s ", escape_markdown(table->arena, column->heading));
    fputs("|\n", out);
    FOR_EACH (const TableColumn, column, table->columns)
        fputs(column->kind == COLUMN_NUMBERS ? "|--:" : "|:--", out);
    fputs("|\n", out);
    FOR_EACH (TableRow, row, table->rows) {
        for (size_t c = 0; c < table->columns.count; c++)
            write_cell(out, table->arena, &row->cells[c],
                       table->annotated && table->columns.items[c]->kind != COLUMN_NUMBERS);
        fputs("|\n", out);
    }
    fputc('\n', out);
}

void write_markdown(FILE *out, const ReportSet *set) {
    Arena *arena = set->arena;
    Sections sections = document_sections(set, set->parts, false);
    FOR_EACH (const Section, section, sections) {
        fprintf(out, "%s %s\n\n", section->part == PART_DEVICE ? "#" : "##",
                escape_markdown(arena, section->title));
        FOR_EACH (const char, paragraph, section->paragraphs)
            fprintf(out, "%s\n\n", escape_markdown(arena, paragraph));
        FOR_EACH (const char, warning, section->warnings)
            fprintf(out, "> %s\n\n", escape_markdown(arena, warning));
        if (section->table)
            write_table(out, section->table);
        FOR_EACH (const char, item, section->items)
            fprintf(out, "- %s\n", escape_markdown(arena, item));
        if (section->items.count)
            fputc('\n', out);
    }
}
