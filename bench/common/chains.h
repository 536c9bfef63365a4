/* The host's side of CHAIN_START, CHAIN_STEP and CHAIN_ADD in kernels/common.cl. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The sum of an item's chains after `steps` steps of each. It is exact up to 2^24 steps. */
static inline uint32_t chains_sum(size_t item, uint32_t chains, uint32_t steps) {
    return chains * ((uint32_t)(item & 1) + steps + chains - 1);
}
