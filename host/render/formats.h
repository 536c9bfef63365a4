/* The output formats. Each writer shows those of the set's parts that its format can hold. */
#pragma once

#include "host/render/plot.h"

#define DOCUMENT_PARTS (PART_BIT(PART_POINTS) - 1)
/* The screen at the end of a run shows these parts. */
#define SUMMARY_PARTS (DOCUMENT_PARTS & ~PART_BIT(PART_METHODS))

typedef void Writer(FILE *out, const ReportSet *set);
Writer write_text, write_markdown, write_csv, write_latex, write_pgfplots, write_svg, write_html, write_junit;

/* Raw points are never pooled, so each report's are written before it joins the set; the first has the
 * header. */
void write_points(FILE *out, const ReportSet *set, const Report *report, const char *path, const char *label);

/* Writes a tikzpicture for each plot, either as wide as the line or two abreast. */
void pgfplots_pictures(FILE *out, Plots plots, bool abreast);
/* Writes one <svg> element that scales to its container. Its ink is the current colour, each curve has the
 * class "s" followed by its style, and each value has the class "value" and a <title>. */
void svg_inline(FILE *out, Arena *arena, const Plot *plot);
