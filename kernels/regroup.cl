/* Regrouping work so that warps do not diverge.
 *
 * Each work-item has a type, from the host's table, and each type has its own path. `process` takes the
 * work-items as they come; `partition` is the pass that would sort them first; `reform` regroups them inside
 * the kernel. */

kernel void process(global uint *out, uint iterations, global const uint *assignment, uint assignment_mask,
                    float one) {
    float value = (float)(get_global_id(0) & 7);
    uint type = assignment[get_global_id(0) & assignment_mask];
    EIGHT_PATHS(type, 0, value, iterations, one)
    out[get_global_id(0)] = (uint)value;
}

/* Lists the work-items of type 0 from the front of `out` and those of type 1 from its back, in one pass. Each
 * work-group counts its own and then takes room for them all at once. */
kernel void partition(global uint *out, uint iterations, global const uint *assignment, uint assignment_mask,
                      volatile global uint *taken) {
    local uint counts[2], starts[2];
    if (iterations == 0)
        return;
    uint type = assignment[get_global_id(0) & assignment_mask];
    if (get_local_id(0) == 0)
        counts[0] = counts[1] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint rank = atomic_inc(&counts[type]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        starts[0] = atomic_add(&taken[0], counts[0]);
        starts[1] = atomic_add(&taken[1], counts[1]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    uint place = starts[type] + rank;
    out[type ? (uint)get_global_size(0) - 1 - place : place] = (uint)get_global_id(0);
}

/* Dynamic warp formation in software. Within each aligned window of lanes, the work-items of type 0 move to
 * the front and the rest to the back; each lane runs whichever work-item it was handed; then the results go
 * home. */
kernel void reform(global uint *out, uint iterations, global const uint *assignment, uint assignment_mask,
                   float one, uint window, uint path_passes, local uint *counts, local float *values) {
    uint lane = (uint)get_local_id(0), offset = lane & (window - 1), last = lane | (window - 1);
    uint type = assignment[get_global_id(0) & assignment_mask];
    float value = (float)(get_global_id(0) & 7);
    REPEAT(iterations) {
        /* A prefix sum: how many of type 1 are at or before this lane. */
        uint ones = type;
        for (uint reach = 1; reach < window; reach *= 2) {
            counts[lane] = ones;
            barrier(CLK_LOCAL_MEM_FENCE);
            ones += offset >= reach ? counts[lane - reach] : 0;
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        uint place = type ? last + 1 - ones : lane - ones;
        counts[place] = type;
        values[place] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        float handed = values[lane];
        if (counts[lane] == 0) {
            BRANCH_PATH(handed, path_passes, one, 1.0f)
        } else {
            BRANCH_PATH(handed, path_passes, one, 2.0f)
        }
        values[lane] = handed;
        barrier(CLK_LOCAL_MEM_FENCE);
        value = values[place] + one;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = (uint)value;
}
