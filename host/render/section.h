/* A section of prose, a table and plots, which every format that is read from top to bottom can write. */
#pragma once

#include "host/render/plot.h"
#include "host/render/table.h"

/* The members are written in this order. Any of them but the title may be empty. */
typedef struct {
    Part part;
    const char *title;
    Texts paragraphs, warnings;
    const Table *table;
    Plots plots;
    Texts items;
    size_t number; /* Among the sections of its part, from 0. */
} Section;
typedef LIST_OF(const Section) Sections;

/* Returns a name for links and labels that no other section has. */
const char *section_key(Arena *arena, const Section *section);
/* Leaves out an empty table or section. */
void add_section(Arena *arena, Sections *sections, Section section);
