/* Coalescing: transposes an n x n matrix. A work-group of 32 x 8 work-items moves one tile of 32 x 32. */
#define TILE 32
#define ROWS 8

/* Neighbouring lanes read neighbouring words, but write words that lie a whole row apart. */
kernel void naive(global float *out, global const float *in, int n) {
    int x = get_global_id(0), top = get_group_id(1) * TILE;
    for (int row = get_local_id(1); row < TILE; row += ROWS) {
        float value = in[(top + row) * n + x];
        out[x * n + top + row] = value;
    }
}

/* The tile is turned in local memory, so that both global accesses run along rows. With PITCH at 32, all
 * words of a tile's column lie in one bank. */
#ifdef PITCH
kernel void tiled(global float *out, global const float *in, int n) {
    local float tile[TILE][PITCH];
    int lane = get_local_id(0), left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
    for (int row = get_local_id(1); row < TILE; row += ROWS)
        tile[row][lane] = in[(top + row) * n + left + lane];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int row = get_local_id(1); row < TILE; row += ROWS) {
        float value = tile[lane][row];
        out[(left + row) * n + top + lane] = value;
    }
}
#endif
