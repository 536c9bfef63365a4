#include "host/analysis/patterns.h"

#include "host/kernel/findings.h"
#include "host/os/files.h"

size_t pattern_rank(Texts patterns, const char *id, const char *probe) {
    for (size_t rank = 0; rank < patterns.count; rank++)
        if (wildcard_matches(patterns.items[rank], id) || wildcard_matches(patterns.items[rank], probe))
            return rank;
    return patterns.count;
}

bool patterns_pick(Texts patterns, const char *id, const char *probe) {
    return !patterns.count || pattern_rank(patterns, id, probe) < patterns.count;
}

bool patterns_check(Arena *arena, Texts patterns, Texts names, const char *lack, Error *error) {
    FOR_EACH (const char, pattern, patterns) {
        Suggestion suggestion = {.typed = pattern};
        bool matched = false;
        for (size_t i = 0; i < names.count && !matched; i++)
            matched =
                suggestion_offer(&suggestion, names.items[i]) || wildcard_matches(pattern, names.items[i]);
        if (!matched)
            return set_error(error, "--select: %s '%s'%s", lack, pattern,
                             suggestion_hint(arena, &suggestion));
    }
    return true;
}

bool variant_is_picked(Arena *arena, Texts patterns, const VariantRecord *variant) {
    for (VariantFigure figure = 0; figure < VARIANT_FIGURE_COUNT; figure++)
        if (patterns_pick(patterns, variant_finding_id(arena, variant, figure), JOB_PROBE))
            return true;
    return false;
}
