/* Bank conflicts: sums the squares of each row of 32 words. A work-group loads its rows into local memory
 * along memory, and each work-item then reads one row, so that the lanes are PITCH words apart. */
#define ROW 32

kernel void row_norms(global float *out, global const float *in, local float *tile) {
    int item = get_local_id(0), rows = get_local_size(0);
    global const float *block = in + get_group_id(0) * rows * ROW;
    for (int i = item; i < rows * ROW; i += rows)
        tile[i / ROW * PITCH + i % ROW] = block[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int column = 0; column < ROW; column++) {
        float value = tile[item * PITCH + column];
        sum += value * value;
    }
    out[get_global_id(0)] = sum;
}
