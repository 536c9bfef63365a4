/* The middle stage of a pipeline: reads 16 bytes, works on them and writes them, perhaps in place.
 *
 * The host sets `iterations` so that this takes as long as the upload. Each byte is read once, in wide loads,
 * so when `in` is host memory it crosses the interconnect once, in full packets. The factor is 1, which the
 * compiler cannot know, so the chain stays and each iteration adds 4. */

kernel void process(global uint4 *out, uint iterations, global const uint4 *in, uint one) {
    uint4 value = in[get_global_id(0)];
    REPEAT(iterations) {
        TIMES_4(value = value * one + one;)
    }
    out[get_global_id(0)] = value;
}
