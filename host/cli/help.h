/* Help text, made from the command tables. */
#pragma once

#include "host/cli/command.h"

void help_overview(FILE *out);
void help_command(FILE *out, const Command *command);

/* Continues a line that has reached `column`, wrapping at spaces and indenting further lines to it. */
void print_wrapped(FILE *out, int column, const char *text);
