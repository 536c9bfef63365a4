/* Transfer overlap: iterates a map on each element. No element depends on another, so the kernel can run on
 * one chunk of the buffers while the next is uploaded and the last is downloaded. */
kernel void iterate(global float4 *out, global const float4 *in, int steps) {
    float4 start = in[get_global_id(0)], value = start;
    for (int step = 0; step < steps; step++)
        value = value * 0.5f + start;
    out[get_global_id(0)] = value;
}
