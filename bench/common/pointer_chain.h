/* A closed chain that visits a footprint in a random order, for pointer chases.
 *
 * The order has a closed form, so a device can link a gigabyte in parallel, and the host knows where a chase
 * ends without following it. kernels/latency.cl has the same structure and formula. */
#pragma once

#include "host/base/random.h"

/* Dependent loads in one iteration: CHASE_PASS in kernels/common.cl. */
enum { CHASE_STEPS = 33 };

typedef struct {
    uint32_t nodes;
    uint32_t base, spacing;      /* Node i lies in the `spacing` bytes from base + i x spacing, */
    uint32_t scatter_mask;       /* at an offset that has only these bits, so that all cache sets are used. */
    uint32_t run_bits;           /* 2^run_bits neighbours are visited in a row, in a random order. */
    uint32_t block_bits, blocks; /* There are blocks x 2^block_bits runs. */
    uint32_t key;
} PointerChain;

/* The nearest count with at most four significant bits, and at least 8. Only those are shuffled well. */
size_t chain_round(double nodes);

/* `nodes` comes from chain_round. `run` is a power of two that divides it. The base is 0, with no scatter. */
PointerChain chain_new(Random *random, size_t nodes, size_t spacing, size_t run);

/* Where the chase is after this many loads. */
uint32_t chain_offset(const PointerChain *chain, uint64_t position);

/* Stores in each node the byte offset of the next. */
void chain_link(const PointerChain *chain, uint32_t *table);

/* The iterations that visit every node. */
uint32_t chain_traversal(const PointerChain *chain);
