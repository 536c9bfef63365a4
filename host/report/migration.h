/* Brings a report that an earlier release wrote up to date, as it is read. */
#pragma once

#include "host/report/report.h"

/* Gives an id to each case that has only a label, as all had in the first release. The id is the label in
 * lower case, with an underscore for each run of other characters than letters and digits. It also marks the
 * reasons that the first release made from a claim's figures, which it knows by their words. */
void report_migrate(Report *report);
