/* Help text, made from the command tables. */
#pragma once

#include "host/cli/command.h"

void help_overview(FILE *out);
void help_command(Arena *arena, const Command *command);

/* Prints the name, and beside it the text, wrapped and indented to `column`. A NULL text prints nothing. */
void print_entry(Arena *arena, const char *name, int column, const char *text);
