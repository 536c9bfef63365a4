/* What the LaTeX and pgfplots formats share. */
#pragma once

#include "host/render/plot.h"

#include <stdio.h>

/* A whole document's start and end, or for a fragment a comment that names the packages it needs. */
void latex_begin(FILE *out, bool standalone, bool tables, bool plots);
void latex_end(FILE *out, bool standalone);

/* A tikzpicture per plot, each as wide as the line, or two abreast. */
void pgfplots_pictures(FILE *out, Arena *arena, Plots plots, bool abreast);
