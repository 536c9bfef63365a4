#include "host/cli/command.h"

/* NAME_command is defined in host/cli/NAME.c. */
extern const Command run_command, kernel_command, devices_command, list_command, explain_command,
    analyze_command, render_command, compare_command, check_command, history_command, cards_command,
    infer_command;

const Command *const commands[] = {&run_command,
                                   &kernel_command,
                                   &devices_command,
                                   &list_command,
                                   &explain_command,
                                   &analyze_command,
                                   &render_command,
                                   &compare_command,
                                   &check_command,
                                   &history_command,
                                   &cards_command,
                                   &infer_command,
                                   NULL};
