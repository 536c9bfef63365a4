/* A plot as SVG, for a file of figures or for the page. */
#pragma once

#include "host/render/plot.h"

#include <stdio.h>

/* One <svg> element that scales to its container. Its ink is the current colour, each curve has the class
 * "s" and its style, and each value has the class "value" and a <title>. */
void svg_inline(FILE *out, Arena *arena, const Plot *plot);
