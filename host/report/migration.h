#pragma once

#include "host/report/report.h"

/* Adds the keys that a report of an earlier release lacks. It changes nothing that the report holds. */
void report_migrate(Report *report);
