/* Images and their samplers.
 *
 * A chase gives the texture path's latency. The other kernels come in pairs that compute the same result,
 * once with the image hardware and once without, in a full device, so that throughput sets the time.
 * Coordinates move by run-time steps, so that no read is hoisted or shared with another. */

constant sampler_t exact = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
constant sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
constant sampler_t inside = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
constant sampler_t wrapping = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
constant sampler_t clamping = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

/* As in bench/texture.c. */
#define LANES 64
#define PLANE_SIDE 512
#define WALK 64

FLUSH_KERNEL

/* Each texel holds the coordinates of the next. */
kernel void chase_image(global uint *out, uint iterations, uint warming_passes, read_only image2d_t image,
                        uint x, uint y) {
    int2 at = (int2)(x, y);
    REPEAT(warming_passes + iterations) {
        CHASE_PASS(at = as_int2(read_imageui(image, exact, at).xy);)
    }
    out[get_global_id(0)] = at.y << 16 | at.x;
}

/* The lanes keep their places in a pattern, which walks down a diagonal from a corner of the work-group's
 * own. */
#define WALK_PATTERN(name, plane, read)                                                                      \
    kernel void name(global uint *out, uint iterations, plane, global const uint *places) {                  \
        uint corner = (uint)get_group_id(0), place = places[get_local_id(0) % LANES], sum = 0;               \
        int2 first = (int2)(corner % 16 * 16 + (place & 0xFFFF), corner / 16 % 16 * 16 + (place >> 16));     \
        REPEAT(iterations) {                                                                                 \
            int2 at = first + (int)(pass * 8 % WALK);                                                        \
            TIMES_8(sum += read; at += 1;)                                                                   \
        }                                                                                                    \
        out[get_global_id(0)] = sum;                                                                         \
    }

WALK_PATTERN(walk_image, read_only image2d_t image, read_imageui(image, exact, at).x)
WALK_PATTERN(walk_buffer, global const uint *words, words[at.y * PLANE_SIDE + at.x])

/* Sums eight samples a pass along a line, in units of a texel's last bit. Odd passes start one step on. */
#define SAMPLE_LINE(name, image_type, sample)                                                                \
    kernel void name(global uint *out, uint iterations, read_only image_type image,                          \
                     global const float4 *starts, float step_x, float step_y, float step_z) {                \
        float4 first = starts[get_local_id(0) % LANES], step = (float4)(step_x, step_y, step_z, 0);          \
        uint total = 0;                                                                                      \
        REPEAT(iterations) {                                                                                 \
            float4 at = first + step * (float)(pass % 2);                                                    \
            float sum = 0;                                                                                   \
            TIMES_8(sum += sample; at += step;)                                                              \
            total += (uint)(sum * 255 + 0.5f);                                                               \
        }                                                                                                    \
        out[get_global_id(0)] = total;                                                                       \
    }

#define TEXEL(sampler, at) read_imagef(image, sampler, at).x
#define BLEND(a, b, weight) ((a) + (weight) * ((b) - (a)))

/* `corner` is the centre of the first texel that takes part. */
static inline float along_x(read_only image2d_t image, float2 corner, float weight) {
    float left = TEXEL(exact, corner), right = TEXEL(exact, corner + (float2)(1, 0));
    return BLEND(left, right, weight);
}

static inline float linear_in_code(read_only image2d_t image, float2 at) {
    float corner = floor(at.x - 0.5f) + 0.5f;
    return along_x(image, (float2)(corner, at.y), at.x - corner);
}

static inline float bilinear_in_code(read_only image2d_t image, float2 at) {
    float2 corner = floor(at - 0.5f) + 0.5f, weight = at - corner;
    float top = along_x(image, corner, weight.x), bottom = along_x(image, corner + (float2)(0, 1), weight.x);
    return BLEND(top, bottom, weight.y);
}

static inline float across_slice(read_only image3d_t image, float4 corner, float4 weight) {
    float a = TEXEL(exact, corner), b = TEXEL(exact, corner + (float4)(1, 0, 0, 0));
    float c = TEXEL(exact, corner + (float4)(0, 1, 0, 0)), d = TEXEL(exact, corner + (float4)(1, 1, 0, 0));
    float top = BLEND(a, b, weight.x), bottom = BLEND(c, d, weight.x);
    return BLEND(top, bottom, weight.y);
}

static inline float trilinear_in_code(read_only image3d_t image, float4 at) {
    float4 corner = floor(at - 0.5f) + 0.5f, weight = at - corner;
    float front = across_slice(image, corner, weight);
    float back = across_slice(image, corner + (float4)(0, 0, 1, 0), weight);
    return BLEND(front, back, weight.z);
}

SAMPLE_LINE(nearest_2d, image2d_t, TEXEL(exact, at.xy))
SAMPLE_LINE(nearest_3d, image3d_t, TEXEL(exact, at))
SAMPLE_LINE(filter_2d, image2d_t, TEXEL(linear, at.xy))
SAMPLE_LINE(filter_3d, image3d_t, TEXEL(linear, at))
SAMPLE_LINE(code_1d, image2d_t, linear_in_code(image, at.xy))
SAMPLE_LINE(code_2d, image2d_t, bilinear_in_code(image, at.xy))
SAMPLE_LINE(code_3d, image3d_t, trilinear_in_code(image, at))

/* Coordinates from -1 to 2, tested as a programmer would; the compiler may branch or select. */
#define WRAP(u) ((u) < 0 ? (u) + 1 : (u) >= 1 ? (u)-1 : (u))
#define CLAMP(u) ((u) < 0 ? 0 : (u) >= 1 ? 0.99f : (u))

SAMPLE_LINE(no_border, image2d_t, TEXEL(inside, at.xy))
SAMPLE_LINE(wrap_by_sampler, image2d_t, TEXEL(wrapping, at.xy))
SAMPLE_LINE(clamp_by_sampler, image2d_t, TEXEL(clamping, at.xy))
SAMPLE_LINE(wrap_in_code, image2d_t, TEXEL(inside, ((float2)(WRAP(at.x), WRAP(at.y)))))
SAMPLE_LINE(clamp_in_code, image2d_t, TEXEL(inside, ((float2)(CLAMP(at.x), CLAMP(at.y)))))
