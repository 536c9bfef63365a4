/* One writer per format, each in the file of its name. It shows those of study->parts that it can. */
#pragma once

#include "host/render/report_set.h"

#include <stdio.h>

#define DOCUMENT_PARTS (PART_BIT(PART_POINTS) - 1)
/* What the screen at the end of a run shows. */
#define SUMMARY_PARTS (DOCUMENT_PARTS & ~PART_BIT(PART_METHODS))

typedef void Writer(FILE *out, const ReportSet *set);
Writer write_text, write_markdown, write_csv, write_latex, write_pgfplots, write_svg, write_html, write_junit;

/* Raw points are never pooled, so they are written as each report is read: the header, then its rows. */
void write_points_header(FILE *out);
void write_points(FILE *out, const ReportSet *set, const Report *report, const char *path, const char *label);

/* The writer's output, to be freed. */
char *written_by(Writer *writer, const ReportSet *set);
