/* Local-memory bank conflicts.
 *
 * Each lane reads one word of a local table over and over, and the host chooses which. The reads are
 * volatile, so they are neither hoisted nor merged, and independent, so that many are in flight and the
 * memory's throughput, not its latency, sets the time. No barrier is inside a timed loop: on a CPU that would
 * make cache aliasing look like banks. */

#define LANES 64

/* Lanes that share a word are neighbours, and only the first of them stores it, so that they do not race. */
#define STORE_WORDS(table, lane_words)                                                                       \
    for (uint lane = (uint)get_local_id(0); lane < LANES; lane += (uint)get_local_size(0)) {                 \
        uint place = lane_words[lane], word = place;                                                         \
        SCRAMBLE(word);                                                                                      \
        if (lane == 0 || lane_words[lane - 1] != place)                                                      \
            table[place] = word;                                                                             \
    }                                                                                                        \
    barrier(CLK_LOCAL_MEM_FENCE)

kernel void read_words(global uint *out, uint iterations, global const uint *lane_words, local uint *table) {
    STORE_WORDS(table, lane_words);
    volatile local uint *word = table + lane_words[get_local_id(0) % LANES];
    uint sum = 0;
    REPEAT(iterations) {
        TIMES_16(sum += *word;)
    }
    out[get_global_id(0)] = sum;
}

/* The lower half of the work-group reads while the upper half does arithmetic; either can be turned off. */
kernel void read_beside_arithmetic(global uint *out, uint iterations, global const uint *lane_words,
                                   local uint *table, uint read_passes, uint arithmetic_passes, float one) {
    STORE_WORDS(table, lane_words);
    uint sum = 0;
    if (get_local_id(0) < get_local_size(0) / 2) {
        volatile local uint *word = table + lane_words[get_local_id(0) % LANES];
        REPEAT(iterations * read_passes) {
            TIMES_16(sum += *word;)
        }
    } else {
        float a = (float)(get_local_id(0) & 1), b = a + 2, c = a + 4, d = a + 6;
        REPEAT(iterations * arithmetic_passes) {
            TIMES_16(a = a * one + one; b = b * one + one; c = c * one + one; d = d * one + one;)
        }
        sum = (uint)a + (uint)b + (uint)c + (uint)d;
    }
    out[get_global_id(0)] = sum;
}

/* The reading half of a transposition: 32 lanes walk a tile along its rows or down its columns. */
kernel void read_tile(global uint *out, uint iterations, local uint *tile, uint tile_words, uint lane_step,
                      uint read_step) {
    for (uint i = (uint)get_local_id(0); i < tile_words; i += (uint)get_local_size(0)) {
        uint word = i;
        SCRAMBLE(word);
        tile[i] = word;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    volatile local uint *first = tile + get_local_id(0) % 32 * lane_step;
    uint sum = 0;
    REPEAT(iterations) {
        TIMES_4(sum += first[0]; sum += first[read_step]; sum += first[2 * read_step];
                sum += first[3 * read_step];)
    }
    out[get_global_id(0)] = sum;
}
