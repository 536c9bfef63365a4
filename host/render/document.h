/* A study as sections of prose, tables and plots, for the formats that are read from top to bottom. */
#pragma once

#include "host/render/plot.h"
#include "host/render/table.h"

/* Written in this order. Any member but the title may be empty. */
typedef struct {
    Part part;
    const char *title;
    Texts paragraphs, warnings;
    const Table *table;
    Plots plots;
    Texts items;
} Section;
typedef LIST_OF(const Section) Sections;

/* The sections of `parts` that have something to show. Without patterns, the plots are the featured ones. */
Sections document_sections(const ReportSet *set, unsigned parts, bool terse);

/* The ids of the findings that most users come for, the best known first; ends with NULL. */
extern const char *const headlines[];

/* For a lone device whose tables run over several screens: its headline findings, its caveats and how the
 * claims fared, again and in brief. Otherwise NULL. */
const Section *document_summary(const ReportSet *set);

Plots document_plots(const ReportSet *set);
