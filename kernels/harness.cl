/* The harness's own kernels. */

/* Keeps the device busy: to warm it up, to compare its clock with the host's, and to measure its reference
 * throughput. The factor is 1, which the compiler cannot know, so the chains stay and the host still has a
 * closed form for them. There are enough to fill a CPU core's vector units, so that it shows when another
 * thread shares them. */
#define SPIN_START(chain, item) uint16 values##chain = INDICES_16 + 16 * chain + item;
#define SPIN_STEP(chain, step) values##chain = values##chain * factor + step;
kernel void spin(global uint *out, uint iterations, uint factor, uint step) {
    CHAINS_4(SPIN_START, (uint)get_global_id(0));
    REPEAT(iterations) {
        TWICE(CHAINS_4(SPIN_STEP, step));
    }
    uint16 sum = values0 + values1 + values2 + values3;
    out[get_global_id(0)] = SUM_16(sum);
}

/* Writes random bits that the host can work out again from the index alone. */
kernel void fill(global uint16 *vectors, uint vectors_per_item, uint first, uint seed) {
    uint group_size = (uint)get_local_size(0);
    uint start = first + (uint)get_group_id(0) * group_size * vectors_per_item + (uint)get_local_id(0);
    for (uint i = 0; i < vectors_per_item; i++) {
        uint index = start + i * group_size;
        uint16 words = 16 * index + seed + INDICES_16;
        SCRAMBLE(words);
        vectors[index] = words;
    }
}

/* Keeps the memory busy with reads at random places, to warm it up. The sum is made odd, so that it cannot be
 * taken for the poison. */
kernel void gather(global uint *out, uint iterations, global const uint *words, uint count) {
    uint state = (uint)get_global_id(0), sum = 0;
    SCRAMBLE(state);
    REPEAT(iterations) {
        state = state * 0x2C9277B5u + 0xAC564B05u;
        sum += words[(ulong)state * count >> 32];
    }
    out[get_global_id(0)] = sum | 1;
}

/* Restores a buffer of a kernel job. A CPU's driver would copy on one core, and leave all data in its cache.
 */
kernel void restore(global uint4 *buffer, global const uint4 *pristine, uint count) {
    if (get_global_id(0) < count)
        buffer[get_global_id(0)] = pristine[get_global_id(0)];
}
