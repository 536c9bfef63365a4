#include "host/analysis/vote.h"

#include "host/base/text.h"

const char *finding_choice(Arena *arena, const Finding *finding) {
    bool exact = finding->state == MEASURED && finding->discrete;
    return exact ? arena_format(arena, "%.17g", finding->value) : finding_state_names[finding->state];
}

/* This is Boyer and Moore's majority vote. */
Votes votes_majority(Arena *arena, Votes votes) {
    const char *leader = NULL;
    size_t lead = 0;
    FOR_EACH (const Vote, vote, votes) {
        leader = lead ? leader : vote->choice;
        lead = text_equal(leader, vote->choice) ? lead + 1 : lead - 1;
    }
    Votes agreeing = {0};
    FOR_EACH (const Vote, vote, votes)
        if (text_equal(leader, vote->choice))
            LIST_ADD(arena, agreeing, vote);
    return 2 * agreeing.count > votes.count ? agreeing : (Votes){0};
}
