/* The paragraph that a paper needs about how the figures were made. */
#pragma once

#include "host/render/report_set.h"

const char *methods_paragraph(const ReportSet *set);
