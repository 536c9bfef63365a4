/* A command is a table: its options both parse the command line and make the help. */
#pragma once

#include "host/base/error.h"

#include <stdio.h>

typedef enum {
    EXIT_DONE = 0,
    EXIT_GATE_FAILED = 1,
    EXIT_USAGE = 2, /* Also a file that cannot be read or written. */
    EXIT_NO_DEVICE = 3,
    EXIT_PROBE_FAILED = 4,
    EXIT_INTERRUPTED = 130,
} ExitStatus;

typedef struct {
    const char *name;  /* Without the dashes. NULL ends a table. */
    const char *value; /* Its name in the help; NULL for a flag. */
    const char *help;
    const char *const *choices; /* The values allowed, NULL-terminated; NULL for any. */
    const char *unit;           /* Makes the value a quantity in this unit ("" for a plain number)... */
    double min, max;            /* ...within these bounds... */
    bool whole;                 /* ...and without a fraction. */
} Option;

typedef struct {
    const Option *option;
    const char *value;
} GivenOption;

typedef LIST_OF(const char) Words;

typedef struct {
    Arena *arena; /* Lives as long as the command. */
    Words operands;
    LIST_OF(GivenOption) options;
} Arguments;

typedef struct {
    const char *name;
    const char *operands; /* As the usage line shows them. */
    size_t min_operands, max_operands;
    const char *summary; /* One line. */
    const char *details; /* A paragraph for the command's own help; may be NULL. */
    const Option *options;
    ExitStatus (*run)(const Arguments *arguments);
} Command;

#define ANY_NUMBER ((size_t)-1)

/* In the order of the help; ends with NULL. */
extern const Command *const commands[];

/* Parses what follows the command's name. Choices, numbers and the count of operands are checked here. */
bool arguments_parse(const Command *command, int count, char **words, Arguments *arguments, Error *error);

/* Where an option is given twice, the last counts. */
bool argument_given(const Arguments *arguments, const char *name);
const char *argument_text(const Arguments *arguments, const char *name, const char *otherwise);
double argument_number(const Arguments *arguments, const char *name, double otherwise);
int argument_choice(const Arguments *arguments, const char *name,
                    int otherwise); /* An index into `choices`. */
Words argument_all(const Arguments *arguments, const char *name);

/* Print one "warpgauge: ..." message to standard error, safely for a terminal. */
ExitStatus complain(ExitStatus status, const char *format, ...) PRINTF_LIKE(2);
void notify(const char *format, ...) PRINTF_LIKE(1);
