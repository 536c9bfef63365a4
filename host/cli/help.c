#include "host/cli/help.h"

#include "host/render/wrap.h"

enum { PAGE_WIDTH = 100, OPTION_COLUMN = 28 };

void print_entry(Arena *arena, const char *name, int column, const char *text) {
    Texts lines = text ? text_wrapped(arena, text, (size_t)(PAGE_WIDTH - column)) : (Texts){0};
    for (size_t i = 0; i < lines.count; i++)
        printf("%-*s%s\n", column, i ? "" : name, lines.items[i]);
}

void help_overview(FILE *out) {
    fputs("warpgauge measures how a GPU behaves, and says where the textbooks' predictions hold.\n\n"
          "Usage: warpgauge COMMAND [OPTION...]\n\n",
          out);
    for (const Command *const *command = commands; *command; command++)
        fprintf(out, "  %-10s%s\n", (*command)->name, (*command)->summary);
    fputs("\nStart with 'warpgauge run'. 'warpgauge COMMAND --help' lists a command's options;\n"
          "'warpgauge --version' names this build.\n\n"
          "Exit status: 0 done; 1 a gate failed; 2 bad usage or file; 3 no usable device;\n"
          "4 a probe or a variant failed; 130 interrupted.\n",
          out);
}

void help_command(Arena *arena, const Command *command) {
    printf("Usage: warpgauge %s%s%s%s\n\n%s.\n", command->name, command->operands ? " " : "",
           text_or(command->operands, ""), command->options ? " [OPTION...]" : "", command->summary);
    if (command->details)
        putchar('\n');
    print_entry(arena, "", 0, command->details);
    if (command->options)
        putchar('\n');
    for (const Option *option = command->options; option && option->name; option++) {
        const char *usage = arena_format(arena, "  --%s %s ", option->name, text_or(option->value, ""));
        print_entry(arena, usage, OPTION_COLUMN, option->help);
        if (option->choices)
            printf("%*sOne of: %s.\n", OPTION_COLUMN, "", words_joined(arena, option->choices));
    }
}
