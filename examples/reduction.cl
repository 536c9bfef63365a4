/* Divergence: each work-group sums 256 words in a tree. Both kernels do the same additions at each level, and
 * differ in which work-items do them. */
#define GROUP 256

/* The active work-items are spread over all warps, so every warp runs the addition with few of its lanes. */
kernel void interleaved(global float *sums, global const float *in) {
    local float partial[GROUP];
    int item = get_local_id(0);
    partial[item] = in[get_global_id(0)];
    for (int stride = 1; stride < GROUP; stride *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if ((item & (2 * stride - 1)) == 0)
            partial[item] += partial[item + stride];
    }
    if (item == 0)
        sums[get_group_id(0)] = partial[0];
}

/* The active work-items are the first ones, so whole warps skip the addition. */
kernel void contiguous(global float *sums, global const float *in) {
    local float partial[GROUP];
    int item = get_local_id(0);
    partial[item] = in[get_global_id(0)];
    for (int stride = GROUP / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < stride)
            partial[item] += partial[item + stride];
    }
    if (item == 0)
        sums[get_group_id(0)] = partial[0];
}
