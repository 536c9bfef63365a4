#include "bench/common/pointer_chain.h"

#include <math.h>

enum { SIGNIFICANT_BITS = 4, MIN_NODES = 8 };

size_t chain_round(double nodes) {
    nodes = fmax(nodes, MIN_NODES);
    int shift = ilogb(nodes) + 1 - SIGNIFICANT_BITS;
    return (size_t)round(ldexp(nodes, -shift)) << shift;
}

PointerChain chain_new(Random *random, size_t nodes, size_t spacing, size_t run) {
    PointerChain cycle = {.nodes = (uint32_t)nodes,
                          .spacing = (uint32_t)spacing,
                          .run_bits = (uint32_t)ilogb((double)run),
                          .blocks = (uint32_t)(nodes / run),
                          .key = (uint32_t)random_next(random)};
    for (; cycle.blocks % 2 == 0; cycle.blocks /= 2)
        cycle.block_bits++;
    return cycle;
}

/* Every step can be undone, so each node comes once: odd multipliers and shifts shuffle the place within a
 * block, and a hash of that place rotates the blocks. */
uint32_t chain_offset(const PointerChain *cycle, uint64_t position) {
    uint32_t at = (uint32_t)(position % cycle->nodes), run = at >> cycle->run_bits;
    uint32_t mask = (1U << cycle->block_bits) - 1, half = cycle->block_bits / 2 + 1;
    uint32_t place = (run + cycle->key) * 0x85EBCA6BU & mask;
    place = (place ^ place >> half) * 0xC2B2AE35U & mask;
    place ^= place >> half;
    uint32_t hash = (place ^ cycle->key) * 0x9E3779B1U;
    uint32_t block = (run >> cycle->block_bits) + ((hash >> 16) * cycle->blocks >> 16);
    block -= block >= cycle->blocks ? cycle->blocks : 0;
    uint32_t node = (block << cycle->block_bits | place) << cycle->run_bits |
                    ((at ^ hash >> 12) & ((1U << cycle->run_bits) - 1));
    /* Multiples of the golden ratio fill a cache's sets more evenly than random offsets would. */
    uint32_t scatter = (node * 0x9E3779B1U >> 16) * cycle->spacing >> 16;
    return cycle->base + node * cycle->spacing + (scatter & cycle->scatter_mask);
}

void chain_link(const PointerChain *cycle, uint32_t *table) {
    for (uint64_t position = 0; position < cycle->nodes; position++)
        table[chain_offset(cycle, position) / sizeof *table] = chain_offset(cycle, position + 1);
}

uint32_t chain_traversal(const PointerChain *cycle) {
    return (cycle->nodes + CHASE_STEPS - 1) / CHASE_STEPS;
}
