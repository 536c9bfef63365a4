/* Whether a report meets an expectation. */
#pragma once

#include "host/probe/suite.h"
#include "host/report/expectations.h"

typedef struct {
    bool met;          /* Never true for something that could not be measured. */
    const char *found; /* What the report holds, as a phrase. */
} Acceptance;

/* False if the expectation itself is wrong: an unknown id, or a value or unit that does not suit it. */
bool expectation_check(Arena *arena, ProbeSuite suite, const Report *report, const Expectation *expectation,
                       Acceptance *result, Error *error);
