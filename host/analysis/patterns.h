/* The patterns of --select, which pick findings and claims by their ids or their probes' ids. */
#pragma once

#include "host/base/error.h"
#include "host/base/texts.h"
#include "host/report/report.h"

/* Returns the index of the first pattern that matches either id, or else the number of patterns. Patterns
 * have shell wildcards. */
size_t pattern_rank(Texts patterns, const char *id, const char *probe);
/* Whether there is no pattern, or one that matches. */
bool patterns_pick(Texts patterns, const char *id, const char *probe);
/* Returns false, with a message that ends with the nearest name, if a pattern matches none of the names.
 * `lack` says what is wrong, as in "the reports have no finding". */
bool patterns_check(Arena *arena, Texts patterns, Texts names, const char *lack, Error *error);
/* Whether the patterns pick one of the findings of a kernel job's variant. */
bool variant_is_picked(Arena *arena, Texts patterns, const VariantRecord *variant);
