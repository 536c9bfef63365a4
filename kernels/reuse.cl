/* Where intermediate values are kept.
 *
 * One computation on four floats runs in stages. Between stages the values stay in registers, or are stored
 * to the work-item's own slot in local or global memory and loaded again. `zero` is 0 at run time, so the
 * compiler can neither pass the stored value on nor drop the store. Volatile accesses would do that too, but
 * GPUs send them past the first cache, which ordinary code would not suffer. */

#define ONCE(step) step
#define FOUR_PASSES_OF_16(step)                                                                              \
    REPEAT(4) {                                                                                              \
        TIMES_16(step)                                                                                       \
    }
#define IN_REGISTERS
#define THROUGH(slots, slot)                                                                                 \
    slots[slot] = values;                                                                                    \
    values = slots[(slot) + zero];

/* `one` is 1 at run time, so each step adds exactly 1. */
#define STAGED_KERNEL(name, steps, hand_over)                                                                \
    kernel void name(global uint *out, uint iterations, global float4 *far, local float4 *near, float one,   \
                     uint zero) {                                                                            \
        float4 values = convert_float4(INDICES_4 + (uint)get_local_id(0) % 8);                               \
        REPEAT(iterations) {                                                                                 \
            TIMES_4(steps(values = values * one + one;) hand_over)                                           \
        }                                                                                                    \
        uint4 whole = convert_uint4(values);                                                                 \
        out[get_global_id(0)] = SUM_4(whole);                                                                \
    }

#define THREE_PLACES(count, steps)                                                                           \
    STAGED_KERNEL(registers_##count, steps, IN_REGISTERS)                                                    \
    STAGED_KERNEL(local_##count, steps, THROUGH(near, get_local_id(0)))                                      \
    STAGED_KERNEL(global_##count, steps, THROUGH(far, get_global_id(0)))

THREE_PLACES(1, ONCE)
THREE_PLACES(4, TIMES_4)
THREE_PLACES(16, TIMES_16)
THREE_PLACES(64, FOUR_PASSES_OF_16)
