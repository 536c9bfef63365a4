/* What the two halves of the page share: html.c writes the overview, html_probes.c each probe's chapter. */
#pragma once

#include "host/render/table.h"

#include <stdio.h>

/* <tag class="style">text</tag>, escaped; nothing for an empty text. `style` may be NULL. */
void html_element(FILE *out, Arena *arena, const char *tag, const char *style, const char *text);
/* The cell's text as a coloured badge. */
void html_badge(FILE *out, Arena *arena, const Cell *cell);

/* A probe's record from the first device that has it. */
const ProbeRecord *html_probe(const ReportSet *set, const char *id);
void html_probes(FILE *out, const ReportSet *set);
