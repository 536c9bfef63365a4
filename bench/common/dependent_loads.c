#include "bench/common/dependent_loads.h"

static const uint32_t FACTOR = 0x9E3779B1U; /* As in WALK_STEP. */

static void take_new_paths(Bench *bench, Launch *launch, uint32_t iterations) {
    (void)iterations;
    launch->args[WALK_SALT] = arg_uint((uint32_t)random_next(bench_random(bench)));
}

void walk_over(Launch *launch, const Buffer *table, size_t bytes) {
    size_t words = (bytes < table->bytes ? bytes : table->bytes) / sizeof(uint32_t), shift = 31;
    while ((size_t)2 << (32 - shift) <= words)
        shift--;
    launch->args[WALK_TABLE] = arg_buffer(table);
    launch->args[WALK_SHIFT] = arg_uint(shift);
    launch->args[WALK_SALT] = arg_uint(0);
    launch->prepare = take_new_paths;
}

uint32_t walk_end(const Launch *launch, size_t item, uint32_t chain, size_t steps) {
    const Arg *args = launch->args;
    uint32_t state = scramble((uint32_t)item / WALK_LANES * WALK_MAX_CHAINS + chain + args[WALK_SALT].number);
    for (size_t step = 0; step < steps; step++)
        state = (state + buffer_word(args[WALK_TABLE].buffer, state >> args[WALK_SHIFT].number)) * FACTOR;
    return state;
}
