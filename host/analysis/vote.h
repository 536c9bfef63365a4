/* Votes among runs on something that cannot be averaged, such as a verdict or a bank count. */
#pragma once

#include "host/report/report.h"

typedef struct {
    const char *choice; /* Two votes agree if their choices are equal. */
    const void *record; /* The finding or claim that the vote comes from, if any. */
    void *voter;        /* For the caller's use. */
} Vote;
typedef LIST_OF(const Vote) Votes;

/* Returns a finding's choice: its state and, if the finding is discrete, its value. */
const char *finding_choice(Arena *arena, const Finding *finding);
/* Returns the votes for the choice that more than half of them make, or none. */
Votes votes_majority(Arena *arena, Votes votes);
