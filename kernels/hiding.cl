/* Latency hiding.
 *
 * A step of a load chain is the documents' loop: add, add, load, multiply, each waiting for the one before. A
 * lone warp is idle for nearly all of that time, and the host varies what else there is to do: other warps,
 * other chains of the same thread, or arithmetic between the loads. */

#define START(index, salt) LOAD_CHAIN_START(state##index, index, salt);
#define STEP(index, shift) LOAD_CHAIN_STEP(state##index, table, shift);
#define ADD(index, sum) sum += state##index;

#define LOADS(count)                                                                                         \
    kernel void loads_##count(global uint *out, uint iterations, global const uint *table, uint shift,       \
                              uint salt) {                                                                   \
        CHAINS_##count(START, salt);                                                                         \
        REPEAT(iterations) {                                                                                 \
            CHAINS_##count(STEP, shift);                                                                     \
        }                                                                                                    \
        uint sum = 0;                                                                                        \
        CHAINS_##count(ADD, sum);                                                                            \
        out[get_global_id(0)] = sum;                                                                         \
    }

/* The factor is 1, but only the load can tell, so the arithmetic waits for it as real work would. */
#define LOAD_AND_COMPUTE(operations, steps)                                                                  \
    kernel CHOSEN_WIDTH void compute_##operations(                                                           \
        global uint *out, uint iterations, global const uint *table, uint shift, uint salt, uint zero) {     \
        LOAD_CHAIN_START(state, 0, salt);                                                                    \
        CHAINS_8(CHAIN_START, get_global_id(0));                                                             \
        REPEAT(iterations) {                                                                                 \
            LOAD_CHAIN_STEP(state, table, shift);                                                            \
            float one = as_float((state & zero) | 0x3F800000u);                                              \
            steps(CHAINS_8(CHAIN_STEP, one));                                                                \
        }                                                                                                    \
        CHAINS_8(CHAIN_ADD, state);                                                                          \
        out[get_global_id(0)] = state;                                                                       \
    }

// clang-format off
#ifdef WIDTH
#define CHOSEN_WIDTH __attribute__((intel_reqd_sub_group_size(WIDTH)))
#else
#define CHOSEN_WIDTH
LOADS(1)
LOADS(4)
LOADS(8)
LOAD_AND_COMPUTE(16, TWICE)
LOAD_AND_COMPUTE(256, TIMES_32)
#endif
LOAD_AND_COMPUTE(64, TIMES_8)
