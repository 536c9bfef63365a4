/* A report set as sections of prose, tables and plots, for the formats that are read from top to bottom. */
#pragma once

#include "host/render/section.h"

/* Returns the sections of `parts` that have something to show. A terse document is for the screen: it names
 * claims by their ids. */
Sections document_sections(const ReportSet *set, unsigned parts, bool terse);
/* Lists the probes that did not work, the report's notices and any dissent among its runs. */
Texts notices_of(Arena *arena, const DeviceResults *results);
/* Returns the plots that the patterns pick or, without patterns, the featured ones. If the set's parts have
 * no plots, returns those of the effects. */
Plots document_plots(const ReportSet *set);
