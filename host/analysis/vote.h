/* Votes among runs on something that cannot be averaged, such as a verdict or a bank count. */
#pragma once

#include "host/report/report.h"

/* Two votes agree if their states, their values and their texts are equal. */
typedef struct {
    size_t voter;       /* The index of the run. */
    const void *record; /* The finding, claim or device that the vote comes from. */
    int state;
    double value;
    const char *text;
} Vote;
typedef LIST_OF(const Vote) Votes;

/* Adds a vote for the finding's state and, if the finding is discrete, for its value. */
void vote_for_finding(Arena *arena, Votes *votes, size_t voter, const Finding *finding);
bool votes_agree(const Vote *a, const Vote *b);
/* Returns how many votes agree with `winner` if more than half do, and otherwise 0. Unless there are no
 * votes, `winner` is set to one of them either way. */
size_t votes_majority(Votes votes, const Vote **winner);
