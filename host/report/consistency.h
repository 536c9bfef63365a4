/* What a report read from a file must satisfy, beyond the types of its keys. */
#pragma once

#include "host/base/error.h"
#include "host/report/report.h"

/* Ids are unique, and only a measured finding has a value. The message starts with the place, such as
 * "findings[3]". */
bool report_consistent(const Report *report, Error *error);
