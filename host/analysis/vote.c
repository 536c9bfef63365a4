#include "host/analysis/vote.h"

#include "host/base/text.h"

void vote_for_finding(Arena *arena, Votes *votes, size_t voter, const Finding *finding) {
    double value = finding->state == MEASURED && finding->discrete ? finding->value : 0;
    LIST_ADD_COPY(arena, *votes, (Vote){voter, finding, (int)finding->state, value});
}

bool votes_agree(const Vote *a, const Vote *b) {
    return a->state == b->state && a->value == b->value && text_equal(a->text, b->text);
}

/* This is Boyer and Moore's majority vote. */
size_t votes_majority(Votes votes, const Vote **winner) {
    size_t lead = 0, count = 0;
    FOR_EACH (const Vote, vote, votes) {
        *winner = lead ? *winner : vote;
        lead = votes_agree(*winner, vote) ? lead + 1 : lead - 1;
    }
    FOR_EACH (const Vote, vote, votes)
        count += votes_agree(*winner, vote);
    return 2 * count > votes.count ? count : 0;
}
