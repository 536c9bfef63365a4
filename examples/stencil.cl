/* Occupancy: a vertical stencil, in which each output is a weighted sum of `taps` rows. A work-item computes
 * ROWS outputs of one column at once, and holds all their sums in registers. */
kernel void stencil(global float *out, global const float *in, constant float *weights, int width, int taps) {
    int first = get_global_id(1) * ROWS * width + get_global_id(0);
    float sums[ROWS] = {0};
#pragma unroll 1
    for (int tap = 0; tap < taps; tap++) {
        float weight = weights[tap];
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            sums[row] += weight * in[first + (row + tap) * width];
    }
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        out[first + row * width] = sums[row];
}
