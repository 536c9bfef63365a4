#include "bench/common/pointer_chain.h"

#include <math.h>

enum { SIGNIFICANT_BITS = 4, MIN_NODES = 8 };

size_t chain_round(double nodes) {
    nodes = fmax(nodes, MIN_NODES);
    int shift = ilogb(nodes) + 1 - SIGNIFICANT_BITS;
    return (size_t)round(ldexp(nodes, -shift)) << shift;
}

PointerChain chain_new(Random *random, size_t nodes, size_t spacing, size_t run) {
    PointerChain chain = {.nodes = (uint32_t)nodes,
                          .spacing = (uint32_t)spacing,
                          .run_bits = (uint32_t)ilogb((double)run),
                          .blocks = (uint32_t)(nodes / run),
                          .key = (uint32_t)random_next(random)};
    for (; chain.blocks % 2 == 0; chain.blocks /= 2)
        chain.block_bits++;
    return chain;
}

/* Every step can be undone, so each node comes once: odd multipliers and shifts shuffle the place within a
 * block, and a hash of that place rotates the blocks. */
uint32_t chain_offset(const PointerChain *chain, uint64_t position) {
    uint32_t at = (uint32_t)(position % chain->nodes), run = at >> chain->run_bits;
    uint32_t mask = (1U << chain->block_bits) - 1, half = chain->block_bits / 2 + 1;
    uint32_t place = (run + chain->key) * 0x85EBCA6BU & mask;
    place = (place ^ place >> half) * 0xC2B2AE35U & mask;
    place ^= place >> half;
    uint32_t hash = (place ^ chain->key) * 0x9E3779B1U;
    uint32_t block = (run >> chain->block_bits) + ((hash >> 16) * chain->blocks >> 16);
    block -= block >= chain->blocks ? chain->blocks : 0;
    uint32_t node = (block << chain->block_bits | place) << chain->run_bits |
                    ((at ^ hash >> 12) & ((1U << chain->run_bits) - 1));
    /* Multiples of the golden ratio fill a cache's sets more evenly than random offsets would. */
    uint32_t scatter = (node * 0x9E3779B1U >> 16) * chain->spacing >> 16;
    return chain->base + node * chain->spacing + (scatter & chain->scatter_mask);
}

void chain_link(const PointerChain *chain, uint32_t *table) {
    for (uint64_t position = 0; position < chain->nodes; position++)
        table[chain_offset(chain, position) / sizeof *table] = chain_offset(chain, position + 1);
}

uint32_t chain_traversal(const PointerChain *chain) {
    return (chain->nodes + CHASE_STEPS - 1) / CHASE_STEPS;
}
