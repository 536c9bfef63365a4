/* Text for a terminal: safe, measured in columns, and coloured on request. */
#pragma once

#include "host/render/plot.h"
#include "host/render/table.h"

enum { SCREEN_COLUMNS = 100, INDENT = 2 };

typedef struct {
    FILE *out;
    Arena *arena;
    bool colour;
    size_t pending; /* Spaces not yet written, so that no line ends with any. */
} Terminal;

/* Select Graphic Rendition codes; NULL is the terminal's own. */
typedef const char *Ink;
#define INK_BOLD "1"
#define INK_DIM "2"
#define INK_MEASURED "36"
#define INK_PREDICTED "33"

/* Returns the width of the text. A control character takes the one column of the "?" that replaces it. */
size_t text_columns(const char *text);
/* Cuts the text to at most `columns`, with "..." for what is left out. */
const char *text_clipped(Arena *arena, const char *text, size_t columns);
/* Returns one line or more of at most `columns`, each broken at a space if it has one. */
Texts text_wrapped(Arena *arena, const char *text, size_t columns);

/* Writes on the present line, padded to `columns` on the right, or on the left if `to_right`. */
void terminal_put(Terminal *terminal, Ink ink, const char *text, size_t columns, bool to_right);
void terminal_end_line(Terminal *terminal);

/* In text_table.c and text_plot.c. */
void terminal_table(Terminal *terminal, const Table *table);
void terminal_plots(Terminal *terminal, Plots plots);
