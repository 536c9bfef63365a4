/* The tables of a study. With several devices, each gets a column. A table may have no rows. */
#pragma once

#include "host/render/table.h"

typedef LIST_OF(const Finding) Findings;
typedef LIST_OF(const Claim) Claims;

/* One of each id that any device has and the patterns pick: in the patterns' order, then the reports'. */
Findings report_set_findings(const ReportSet *set);
Claims report_set_claims(const ReportSet *set);

/* A report's finding like `wanted`. What a probe left undetermined by not working reads "skipped" or
 * "failed". */
Cell result_cell(Arena *arena, const Report *report, const Finding *wanted, Scale scale);
/* The reference device's value of a finding; NAN unless there is one and it is positive. */
double reference_value(const ReportSet *set, const Finding *wanted);

Table *findings_table(const ReportSet *set);
/* `terse` names each claim by its id instead of its statement. */
Table *claims_table(const ReportSet *set, bool terse);
/* Bandwidth and latency of the five kinds of memory, beside the documents' figures. */
Table *memory_table(const ReportSet *set);
