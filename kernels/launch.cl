/* The fixed costs of starting a kernel and of a barrier. */

/* The least that a kernel can do and still prove that it ran. */
kernel void count(global uint *out, uint iterations, global const uint *in, uint one) {
    out[get_global_id(0)] = in[get_global_id(0)] + iterations * one;
}

/* Each step stores a value in local memory and loads that of the work-item `shift` places on. Steps alternate
 * between two rows, so one barrier for each is enough. Without barriers the shift must be 0; the accesses are
 * volatile, so that they stay and the barrier is the only difference. */
#define STEP(row, between)                                                                                   \
    mine[row] = value;                                                                                       \
    between;                                                                                                 \
    value = theirs[row] + 1;

#define PASSING(name, between)                                                                               \
    kernel void name(global uint *out, uint iterations, local uint *rows, uint shift) {                      \
        uint item = (uint)get_local_id(0), size = (uint)get_local_size(0), value = item;                     \
        volatile local uint *mine = rows + item, *theirs = rows + ((item + shift) & (size - 1));             \
        REPEAT(iterations){TIMES_4(STEP(0, between) STEP(size, between))} out[get_global_id(0)] = value;     \
    }

PASSING(with_barriers, barrier(CLK_LOCAL_MEM_FENCE))
PASSING(without_barriers, )
