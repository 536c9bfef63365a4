#include "host/cli/command.h"

#include "host/base/text.h"
#include "host/report/report.h"
#include "host/report/units.h"

#include <math.h>
#include <string.h>

static const Option *find_option(const Command *command, const char *name, Arena *arena, Error *error) {
    Suggestion suggestion = {.typed = name};
    for (const Option *option = command->options; option && option->name; option++) {
        const char *spelled = arena_format(arena, "--%s", option->name);
        if (text_equal(spelled, name))
            return option;
        suggestion_offer(&suggestion, spelled);
    }
    set_error(error, "%s has no option '%s'%s", command->name, name, suggestion_hint(arena, &suggestion));
    return NULL;
}

static bool check_choice(const Option *option, const char *value, Arena *arena, Error *error) {
    if (name_index(option->choices, value) >= 0)
        return true;
    Suggestion suggestion = {.typed = value};
    const char *listed = "";
    for (const char *const *choice = option->choices; *choice; choice++) {
        suggestion_offer(&suggestion, *choice);
        listed = arena_format(arena, "%s%s%s", listed, *listed ? ", " : "", *choice);
    }
    return set_error(error, "--%s takes one of %s, not '%s'%s", option->name, listed, value,
                     suggestion_hint(arena, &suggestion));
}

static bool check_number(const Option *option, const char *value, Arena *arena, Error *error) {
    double number = 0;
    if (parse_quantity(value, option->unit, &number) && number >= option->min && number <= option->max &&
        (!option->whole || number == floor(number)))
        return true;
    return set_error(error, "--%s takes a %s from %s to %s, not '%s'", option->name,
                     option->whole ? "whole number" : "value",
                     format_quantity(arena, option->min, option->unit),
                     format_quantity(arena, option->max, option->unit), value);
}

/* Reads the option at words[*at] and its value, and leaves *at on the last word used. */
static bool parse_option(const Command *command, int count, char **words, int *at, Arguments *arguments,
                         Error *error) {
    Arena *arena = arguments->arena;
    char *name = arena_text(arena, words[*at]), *equals = strchr(name, '=');
    const char *value = equals ? equals + 1 : NULL;
    if (equals)
        *equals = '\0';
    const Option *option = find_option(command, name, arena, error);
    if (!option)
        return false;
    if (!option->value && value)
        return set_error(error, "%s takes no value", name);
    if (option->value && !value) {
        if (*at + 1 == count || text_starts_with(words[*at + 1], "--"))
            return set_error(error, "%s needs a value: %s %s", name, name, option->value);
        value = words[++*at];
    }
    GivenOption *given = LIST_ADD(arena, arguments->options, ARENA_NEW(arena, GivenOption));
    *given = (GivenOption){option, value};
    if (option->choices)
        return check_choice(option, value, arena, error);
    return !option->unit || check_number(option, value, arena, error);
}

bool arguments_parse(const Command *command, int count, char **words, Arguments *arguments, Error *error) {
    bool options_ended = false;
    for (int at = 0; at < count; at++) {
        if (options_ended || words[at][0] != '-' || words[at][1] == '\0')
            LIST_ADD(arguments->arena, arguments->operands, words[at]);
        else if (text_equal(words[at], "--"))
            options_ended = true;
        else if (!parse_option(command, count, words, &at, arguments, error))
            return false;
    }
    if (arguments->operands.count < command->min_operands)
        return set_error(error, "%s needs %s", command->name, command->operands);
    if (arguments->operands.count > command->max_operands)
        return set_error(error, "%s does not expect '%s'", command->name,
                         arguments->operands.items[command->max_operands]);
    return true;
}

static const GivenOption *last_given(const Arguments *arguments, const char *name) {
    for (size_t i = arguments->options.count; i-- > 0;)
        if (text_equal(arguments->options.items[i]->option->name, name))
            return arguments->options.items[i];
    return NULL;
}

bool argument_given(const Arguments *arguments, const char *name) {
    return last_given(arguments, name) != NULL;
}

const char *argument_text(const Arguments *arguments, const char *name, const char *otherwise) {
    const GivenOption *given = last_given(arguments, name);
    return given ? given->value : otherwise;
}

double argument_number(const Arguments *arguments, const char *name, double otherwise) {
    const GivenOption *given = last_given(arguments, name);
    double number = 0;
    return given && parse_quantity(given->value, given->option->unit, &number) ? number : otherwise;
}

int argument_choice(const Arguments *arguments, const char *name, int otherwise) {
    const GivenOption *given = last_given(arguments, name);
    return given ? name_index(given->option->choices, given->value) : otherwise;
}

Words argument_all(const Arguments *arguments, const char *name) {
    Words values = {0};
    FOR_EACH (GivenOption, given, arguments->options)
        if (text_equal(given->option->name, name))
            LIST_ADD(arguments->arena, values, given->value);
    return values;
}

static void print_message(const char *format, va_list arguments) {
    Arena *arena = arena_new();
    text_print_safely(stderr,
                      arena_format(arena, "warpgauge: %s\n", arena_vformat(arena, format, arguments)));
    arena_free(arena);
}

ExitStatus complain(ExitStatus status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
    return status;
}

void notify(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
}
