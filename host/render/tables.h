/* The tables of a report set. With several devices, each gets a column. A table may have no rows. */
#pragma once

#include "host/render/wording.h"

/* Shows a report's finding like `wanted`. If its probe did not work, the cell says "skipped" or "failed". */
Cell result_cell(Arena *arena, const Report *report, const Finding *wanted, Scale scale);
/* Returns the reference device's value of a finding, or NAN unless there is one and it is positive. */
double reference_value(const ReportSet *set, const Finding *wanted);

Table *findings_table(const ReportSet *set, Findings findings);
/* A terse table names each claim by its id instead of its statement. */
Table *claims_table(const ReportSet *set, bool terse);
/* Shows the bandwidth and latency of the five kinds of memory beside their documented values. */
Table *memory_table(const ReportSet *set);
