/* The host's side of WALK_START and WALK_STEP in kernels/common.cl: latency-bound work for a full device.
 *
 * Unlike a pointer chase it needs no prepared cycle, so thousands of walks can share a table of any size. The
 * 32 lanes of a warp follow one walk together, which makes each step one request and leaves bandwidth over.
 */
#pragma once

#include "host/probe/bench.h"

enum { WALK_LANES = 32, WALK_MAX_CHAINS = 8 };

/* A kernel that walks takes (global const uint *table, uint shift, uint salt) as these arguments. */
enum { WALK_TABLE, WALK_SHIFT, WALK_SALT, WALK_ARGS };

/* Sets those arguments to walk the first `bytes` of a random buffer, rounded down to a power of two. Each
 * launch then takes new paths: the last launch's would still be in a cache. */
void walk_over(Launch *launch, const Buffer *table, size_t bytes);

/* The state of one of an item's walks after this many steps. */
uint32_t walk_end(const Launch *launch, size_t item, uint32_t chain, size_t steps);
