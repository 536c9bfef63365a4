/* The words for a fleet and its outliers, which host/analysis/outliers.h finds. */
#pragma once

#include "host/render/table.h"

/* Says how the run stands out, as in "12% lower, worse" or "64 banks, not 32 banks". */
const char *outlier_difference(Arena *arena, const Outlier *outlier);
/* Names the device, with its platform and the effort if an earlier fleet has a device of that name. */
const char *fleet_name(const ReportSet *set, const Fleet *fleet);
/* Names the host, with the file if the host has several reports. Without a host, it names the file. */
const char *member_name(Arena *arena, const Fleet *fleet, const FleetMember *member);

Table *fleet_table(const ReportSet *set);
/* Returns a sentence for each fleet, and then the rule. */
Texts fleet_paragraphs(const ReportSet *set);
