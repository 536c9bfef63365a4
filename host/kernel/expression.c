#include "host/kernel/expression.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* This also bounds the depth of the recursion. */
enum { MAX_LENGTH = 200 };

/* After a mistake every value is NAN. */
typedef struct {
    const char *at;
    Facts macros;
    char unknown[MAX_LENGTH + 1]; /* A name that has no number. */
} Parser;

static bool take(Parser *parser, char sign) {
    parser->at += strspn(parser->at, " ");
    bool found = *parser->at == sign;
    parser->at += found;
    return found;
}

static double sum(Parser *parser);

static double operand(Parser *parser) {
    if (take(parser, '-'))
        return -operand(parser);
    if (take(parser, '(')) {
        double value = sum(parser);
        return take(parser, ')') ? value : NAN;
    }
    if (isdigit((unsigned char)*parser->at))
        return strtod(parser->at, (char **)&parser->at);
    char name[MAX_LENGTH + 1] = "";
    for (char *end = name; isalnum((unsigned char)*parser->at) || *parser->at == '_'; end++)
        *end = *parser->at++;
    double value = fact_get(parser->macros, name);
    if (isnan(value))
        memcpy(parser->unknown, name, sizeof name);
    return value;
}

static double product(Parser *parser) {
    for (double value = operand(parser);;)
        if (take(parser, '*'))
            value *= operand(parser);
        else if (take(parser, '/'))
            value /= operand(parser);
        else
            return value;
}

static double sum(Parser *parser) {
    for (double value = product(parser);;)
        if (take(parser, '+'))
            value += product(parser);
        else if (take(parser, '-'))
            value -= product(parser);
        else
            return value;
}

bool expression_value(const char *text, Facts macros, double *value, Error *error) {
    Parser parser = {text, macros};
    *value = strlen(text) <= MAX_LENGTH ? sum(&parser) : NAN;
    if (*parser.unknown)
        return set_error(error, "'%s' is not a macro that the sweep gives numbers", parser.unknown);
    return (isfinite(*value) && !*parser.at) ||
           set_error(error, "'%.60s' is not arithmetic with + - * / and parentheses", text);
}
