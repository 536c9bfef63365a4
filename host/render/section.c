#include "host/render/section.h"

void add_section(Arena *arena, Sections *sections, Section section) {
    if (section.table && !section.table->rows.count)
        section.table = NULL;
    if (section.paragraphs.count || section.table || section.plots.count || section.items.count)
        LIST_ADD_COPY(arena, *sections, section);
}

const char *section_key(Arena *arena, const Section *section) {
    const char *part = part_names[section->part];
    return section->number ? arena_format(arena, "%s%zu", part, section->number + 1) : part;
}
