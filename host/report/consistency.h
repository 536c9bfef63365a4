/* What a report read from a file must satisfy, beyond the types of its keys. */
#pragma once

#include "host/base/error.h"
#include "host/report/report.h"

/* Returns false unless ids are unique and exactly the measured findings have a value. The message starts with
 * the place, such as "findings[3]". */
bool report_consistent(const Report *report, Error *error);
