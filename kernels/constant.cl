/* Constant memory.
 *
 * Each word of a table holds the byte offset of the next, so every read waits for the one before. When all
 * lanes follow one chain, AMD's compiler uses its scalar cache, which is its constant cache. When each lane
 * has its own start, the host chooses how many different addresses a warp reads at once. */

#define CONSTANT_AT(table, offset) (*(constant uint *)((constant char *)(table) + (offset)))
#define LANES 64
#define SHARED_WORDS 256

FLUSH_KERNEL

kernel void chase_together(global uint *out, uint iterations, uint warming_passes, constant uint *table,
                           uint start) {
    uint offset = start;
    REPEAT(warming_passes + iterations) {
        CHASE_PASS(offset = CONSTANT_AT(table, offset);)
    }
    out[get_global_id(0)] = offset;
}

kernel void chase_apart(global uint *out, uint iterations, uint warming_passes, constant uint *table,
                        global const uint *starts) {
    uint offset = starts[get_local_id(0) % LANES];
    REPEAT(warming_passes + iterations) {
        CHASE_PASS(offset = CONSTANT_AT(table, offset);)
    }
    out[get_global_id(0)] = offset;
}

/* All work-items apply the same coefficients to a value of their own, as a filter does. */
#define APPLY_COEFFICIENTS(name, space)                                                                      \
    kernel void name(global uint *out, uint iterations, space uint *coefficients) {                          \
        uint own = (uint)get_global_id(0), sum = 0;                                                          \
        REPEAT(iterations) {                                                                                 \
            space uint *next = coefficients + pass * 16 % SHARED_WORDS;                                      \
            TIMES_16(sum += *next++ ^ own;)                                                                  \
        }                                                                                                    \
        out[get_global_id(0)] = sum;                                                                         \
    }

APPLY_COEFFICIENTS(apply_constant, constant)
APPLY_COEFFICIENTS(apply_global, global const)
