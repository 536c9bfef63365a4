/* A world's answer for the probes of branching: what the assignment that the probe really made costs lanes in
 * lock step. */
#pragma once

#include "tests/support/world.h"

typedef struct {
    size_t lanes;       /* 1 for a CPU. */
    double branch_cost; /* Extra work, as a share, of any branch that is not the same for all items. */
} LockStep;

/* World.context is a LockStep. */
double lock_step_cost(const Query *query);
