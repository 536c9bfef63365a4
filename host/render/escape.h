/* Printing that keeps text from a report from being read as markup.
 *
 * These functions work like fprintf, but escape every %s argument, and print nothing for a NULL string or a
 * number that is not finite. Control characters and invalid UTF-8 become '?', and line breaks become spaces.
 * They know the conversions %s, %c, %d, %zu, %f and %g, the last two with a fixed precision. */
#pragma once

#include "host/base/texts.h"

/* For HTML, SVG and XML, in content or in a quoted attribute. It keeps line breaks and tabs. */
void print_xml(FILE *out, const char *format, ...) PRINTF_LIKE(2);
void print_markdown(FILE *out, const char *format, ...) PRINTF_LIKE(2);
/* For pdflatex without further packages. A character that it may lack is written as its code point. */
void print_latex(FILE *out, const char *format, ...) PRINTF_LIKE(2);
/* Each string is a whole field, quoted if need be, that no spreadsheet takes for a formula. */
void print_csv(FILE *out, const char *format, ...) PRINTF_LIKE(2);

/* Prints each of the texts with one of those functions, by a format that has one %s. */
void print_each(FILE *out, void print(FILE *, const char *, ...), const char *format, Texts texts);
