/* Atomic additions against contention.
 *
 * Each run of `sharers` neighbouring work-items adds to one counter. Compilers and hardware merge a warp's
 * atomics when they can tell that the address is the same or that the amount is 1, so both are run-time
 * values that vary by lane. As in a histogram, the old value is not used. The amounts are odd, so that a lost
 * addition cannot cancel out. */

/* A CPU runtime may make local atomics plain additions, and then one of eight. It cannot if they alternate
 * between two pointers that may or may not be the same. */
#define ADD_8(counter, amount) TIMES_4(atomic_add(counter, amount); atomic_add(counter + zero, amount);)

kernel void add_local(global uint *out, uint iterations, local uint *counters, uint sharers, uint zero) {
    uint lane = (uint)get_local_id(0), amount = 2 * lane + 1;
    counters[lane] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    volatile local uint *counter = counters + lane / sharers;
    REPEAT(iterations){ADD_8(counter, amount)} barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = *counter;
}

/* No work-item can know when the other work-groups have finished, so the host checks the counters. */
kernel void add_global(global uint *out, uint iterations, global uint *counters, uint sharers, uint zero) {
    uint item = (uint)get_global_id(0), amount = 2 * item + 1;
    volatile global uint *counter = counters + item / sharers;
    REPEAT(iterations){ADD_8(counter, amount)} out[item] = amount;
}
