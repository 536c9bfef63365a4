/* The paragraph that tells a paper's readers how the figures were measured. */
#pragma once

#include "host/render/report_set.h"

const char *methods_paragraph(const ReportSet *set);
