/* Expectation files: one plain line for each thing that a report must show. docs/gating.md has the forms. */
#pragma once

#include "host/base/error.h"

/* These allow fifty lines for every finding and claim. */
enum { EXPECTATIONS_SIZE_LIMIT = 4 << 20, EXPECTATIONS_LIMIT = 10000, EXPECTATION_LENGTH_LIMIT = 1000 };

/* A value is a finding, or a key of one of the report's objects, such as `device`. */
typedef enum { ABOUT_VALUE, ABOUT_CLAIM, ABOUT_PROBE } ExpectationTarget;
typedef enum { IS, IS_NOT, AT_LEAST, AT_MOST, ABOVE, BELOW, CONTAINS } Relation;

typedef struct {
    size_t line;
    const char *text; /* The line as written, without its comment. */
    ExpectationTarget target;
    const char *id;
    Relation relation;
    const char *value; /* This is still text, because its unit depends on the id. */
} Expectation;
typedef LIST_OF(Expectation) Expectations;

/* Returns false with a message that names the file, the line and the cause, also if there is no
 * expectation at all. `text` is the result of decode_text. */
bool expectations_parse(Arena *arena, const char *name, const char *text, Expectations *expectations,
                        Error *error);
