/* Time against the shape of a launch.
 *
 * Every work-item does the same arithmetic, in eight independent chains, so that even one warp leaves no
 * bubbles and the time follows the issue slots that the launch takes. Only the host's choice of work-groups
 * varies. */

kernel void arithmetic(global uint *out, uint iterations, float one) {
    CHAINS_8(CHAIN_START, get_global_id(0));
    REPEAT(iterations) {
        TIMES_8(CHAINS_8(CHAIN_STEP, one));
    }
    uint sum = 0;
    CHAINS_8(CHAIN_ADD, sum);
    out[get_global_id(0)] = sum;
}
