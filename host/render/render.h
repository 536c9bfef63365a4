/* What `run` and `analyze` show of one report. Both are pure functions of it. */
#pragma once

#include "host/probe/suite.h"

#include <stdio.h>

/* The screen that ends a run, at most 100 columns wide. */
void render_summary(FILE *out, ProbeSuite suite, const Report *report, bool colour);

/* The self-contained HTML page, to be freed. */
char *render_page(ProbeSuite suite, const Report *report);
