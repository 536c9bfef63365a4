/* Text from a report stays text in every format. Control characters and invalid UTF-8 become '?', and line
 * breaks become spaces unless said otherwise. */
#pragma once

#include "host/base/arena.h"

/* For HTML, SVG and XML, in content or a quoted attribute. Keeps line feeds and tabs. */
const char *escape_xml(Arena *arena, const char *text);
const char *escape_markdown(Arena *arena, const char *text);
/* For pdflatex without further packages: a character that it may lack is written as its code point. */
const char *escape_latex(Arena *arena, const char *text);
/* A whole field, quoted if need be, that no spreadsheet takes for a formula. NULL is the empty field. */
const char *escape_csv(Arena *arena, const char *text);
