/* What the LaTeX and pgfplots formats put around their contents. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Opens a whole document if `standalone`, and otherwise names the packages that are needed in comments. */
void latex_begin(FILE *out, bool standalone, bool tables, bool plots);
void latex_end(FILE *out, bool standalone);
