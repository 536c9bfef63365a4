/* Branch divergence.
 *
 * The host writes a table that gives each work-item its path, or its trip count. Lanes that run in lock step
 * must sit through every path that any of them takes, so the time shows how the paths fall across warps.
 * Paths are long, which leaves a CPU's branch predictor nothing to add. */

#define ASSIGNED assignment[get_global_id(0) & assignment_mask]

/* Common work, then one of two paths; each length is in passes per iteration. */
kernel void two_paths(global uint *out, uint iterations, global const uint *assignment, uint assignment_mask,
                      float one, uint common_length, uint first_length, uint second_length) {
    float value = (float)(get_global_id(0) & 7);
    BRANCH_PATH(value, iterations * common_length, one, 3.0f)
    if (ASSIGNED == 0) {
        BRANCH_PATH(value, iterations * first_length, one, 1.0f)
    } else {
        BRANCH_PATH(value, iterations * second_length, one, 2.0f)
    }
    out[get_global_id(0)] = (uint)value;
}

#define PATHS_32(first)                                                                                      \
    EIGHT_PATHS(path, first, value, iterations, one)                                                         \
    EIGHT_PATHS(path, first + 8, value, iterations, one)                                                     \
    EIGHT_PATHS(path, first + 16, value, iterations, one)                                                    \
    EIGHT_PATHS(path, first + 24, value, iterations, one)
#define MANY_PATHS(count, paths)                                                                             \
    kernel void paths_##count(global uint *out, uint iterations, global const uint *assignment,              \
                              uint assignment_mask, float one) {                                             \
        float value = (float)(get_global_id(0) & 7);                                                         \
        uint path = ASSIGNED;                                                                                \
        paths;                                                                                               \
        out[get_global_id(0)] = (uint)value;                                                                 \
    }

MANY_PATHS(32, PATHS_32(0))
MANY_PATHS(64, PATHS_32(0) PATHS_32(32))

/* No branch but the loop's own: lanes differ only in when they leave it. */
kernel void uneven_loops(global uint *out, uint iterations, global const uint *assignment,
                         uint assignment_mask, float one) {
    float value = (float)(get_global_id(0) & 7);
    uint passes = iterations * ASSIGNED;
    BRANCH_PATH(value, passes, one, 1.0f)
    out[get_global_id(0)] = (uint)value;
}
