/* Device memory, within the limit. */
#include "host/run/harness.h"

#include "host/os/process.h"
#include "host/report/units.h"

#include <math.h>
#include <stdlib.h>

/* Some drivers use 32-bit offsets, so no buffer reaches 2 GiB. */
static const double LARGEST_BUFFER = 0x1p30;
/* On a CPU the buffers are the host's own memory, beside the driver's compiler. */
static const double CPU_MEMORY_LIMIT = 0x1.4p30;
/* Kept back for the output and for small tables, so that a probe may take all that is "left". */
static const double RESERVED_SHARE = 1.0 / 16;

enum {
    FILLED_BY_HOST = 8 << 20, /* Up to here a copy is quicker than a kernel, above all in a simulator. */
    FILL_SLICE = 64 << 20,    /* Keeps each filling launch far below a watchdog. */
    FILL_GROUP = 64,
    WORDS_PER_FILLER = 16,
};

double memory_limit(const Bench *bench) {
    const Device *device = bench_device(bench);
    double limit = fmin(device->global_bytes / 4, bench->setup.settings->max_memory_bytes);
    return fmin(limit, device->class == CLASS_CPU ? CPU_MEMORY_LIMIT : 3 * LARGEST_BUFFER);
}

static size_t largest_allowed(const Bench *bench, double share) {
    return (size_t)fmin(share * (double)bench->memory_left,
                        fmin(bench_device(bench)->max_buffer_bytes, LARGEST_BUFFER));
}

size_t bench_memory_left(const Bench *bench) {
    return largest_allowed(bench, 1 - RESERVED_SHARE);
}

static bool may_allocate(Bench *bench, const Buffer *buffer, Error *error) {
    if (!bench_ok(bench))
        return set_error(error, "the probe had ended");
    if (buffer->bytes > largest_allowed(bench, 1))
        return set_error(error, "the memory limit leaves only %s",
                         format_quantity(bench->arena, (double)largest_allowed(bench, 1), "B"));
    if (buffer->bytes > bench->largest_request)
        bench->largest_request = buffer->bytes;
    bench_heartbeat(bench);
    return true;
}

static bool charge(Bench *bench, Buffer *buffer, Memory *memory) {
    buffer->memory = memory;
    if (memory)
        bench->memory_left -= buffer->bytes;
    return memory != NULL;
}

static bool allocate(Bench *bench, Buffer *buffer, Error *error) {
    return may_allocate(bench, buffer, error) &&
           charge(bench, buffer, bench->driver->allocate(bench->session, buffer->bytes, error));
}

void bench_release(Bench *bench, Buffer *buffer) {
    if (!buffer->memory)
        return;
    bench->driver->release(bench->session, buffer->memory);
    bench->memory_left += buffer->bytes;
    buffer->memory = NULL;
    buffer->error = "its buffer had been released";
}

static void give_up(Bench *bench, Buffer *buffer, const Error *error) {
    bench_release(bench, buffer);
    buffer->error = arena_format(bench->arena, "no buffer of %s: %s",
                                 format_quantity(bench->arena, (double)buffer->bytes, "B"), error->message);
}

Buffer *bench_buffer(Bench *bench, const void *contents, size_t bytes) {
    double start_ns = monotonic_ns();
    Buffer *buffer = ARENA_NEW(bench->arena, Buffer);
    buffer->bytes = bytes;
    Error error;
    if (!allocate(bench, buffer, &error) ||
        !bench->driver->write(bench->session, buffer->memory, 0, contents, bytes, &error))
        give_up(bench, buffer, &error);
    bench_spent(bench, FILLING, start_ns);
    return buffer;
}

size_t image_bytes(ImageShape shape) {
    static const size_t texel_bytes[] = {[TEXEL_UINT] = 4,   [TEXEL_FLOAT] = 4,   [TEXEL_BYTE] = 1,
                                         [TEXEL_UINT4] = 16, [TEXEL_FLOAT4] = 16, [TEXEL_BYTE4] = 4};
    return texel_bytes[shape.format] * shape.width * shape.height * (shape.depth ? shape.depth : 1);
}

Buffer *bench_image(Bench *bench, const void *texels, ImageShape shape) {
    double start_ns = monotonic_ns();
    Buffer *image = ARENA_NEW(bench->arena, Buffer);
    image->bytes = image_bytes(shape);
    Error error;
    if (!bench_device(bench)->images)
        image->error = "the driver offers no images";
    else if (!may_allocate(bench, image, &error) ||
             !charge(bench, image, bench->driver->create_image(bench->session, texels, shape, &error)))
        image->error = arena_format(bench->arena, "no image of %s: %s",
                                    format_quantity(bench->arena, (double)image->bytes, "B"), error.message);
    bench_spent(bench, FILLING, start_ns);
    return image;
}

uint32_t buffer_word(const Buffer *buffer, size_t index) {
    return scramble((uint32_t)index + buffer->seed);
}

static bool fill_from_host(Bench *bench, const Buffer *buffer, size_t offset, Error *error) {
    size_t bytes = buffer->bytes - offset, count = bytes / sizeof(uint32_t) + 1;
    uint32_t *words = must_allocate(malloc(count * sizeof *words));
    for (size_t i = 0; i < count; i++)
        words[i] = buffer_word(buffer, offset / sizeof *words + i);
    bool ok = bench->driver->write(bench->session, buffer->memory, offset, words, bytes, error);
    free(words);
    return ok;
}

/* The kernels that read the buffer verify the filling. */
static bool fill(Bench *bench, const Buffer *buffer, Error *error) {
    size_t offset = 0;
    while (buffer->bytes - offset > FILLED_BY_HOST) {
        KernelInfo info;
        Dispatch dispatch = {
            .kernel = find_kernel(bench, "harness", "fill", NULL, &info, error),
            .args = {arg_buffer(buffer), arg_uint(WORDS_PER_FILLER), arg_uint(offset / sizeof(uint32_t)),
                     arg_uint(buffer->seed)},
            .group_size = info.max_group_size < FILL_GROUP ? info.max_group_size : FILL_GROUP,
        };
        if (!dispatch.kernel)
            return false;
        size_t group_bytes = dispatch.group_size * WORDS_PER_FILLER * sizeof(uint32_t);
        dispatch.groups =
            (buffer->bytes - offset < FILL_SLICE ? buffer->bytes - offset : FILL_SLICE) / group_bytes;
        Timing timing;
        bench_heartbeat(bench);
        if (!bench->driver->launch(bench->session, &dispatch, &timing, error))
            return false;
        offset += dispatch.groups * group_bytes;
    }
    return offset == buffer->bytes || fill_from_host(bench, buffer, offset, error);
}

/* Allocation is often lazy, so only a buffer that has been filled is known to exist. */
Buffer *bench_random_buffer(Bench *bench, size_t bytes, size_t min) {
    double start_ns = monotonic_ns(), compiled_before = bench->spent_ns[COMPILING];
    Buffer *buffer = ARENA_NEW(bench->arena, Buffer);
    buffer->seed = (uint32_t)random_next(&bench->random);
    buffer->bytes = bytes;
    while (buffer->bytes > bench_memory_left(bench) && buffer->bytes / 2 >= min && buffer->bytes > 1)
        buffer->bytes /= 2;
    Error error;
    while (!allocate(bench, buffer, &error) || !fill(bench, buffer, &error)) {
        give_up(bench, buffer, &error);
        if (buffer->bytes / 2 < min || buffer->bytes < 2)
            break;
        buffer->bytes /= 2;
    }
    bench_spent(bench, FILLING, start_ns + bench->spent_ns[COMPILING] - compiled_before);
    return buffer;
}

void bench_write(Bench *bench, const Buffer *buffer, size_t offset, const void *from, size_t bytes) {
    Error error;
    if (bench_ok(bench) && buffer->memory &&
        !bench->driver->write(bench->session, buffer->memory, offset, from, bytes, &error))
        bench_fail(bench, PROBE_ERROR, "%s", error.message);
}

void bench_read(Bench *bench, const Buffer *buffer, size_t offset, void *to, size_t bytes) {
    Error error;
    if (bench_ok(bench) && buffer->memory &&
        !bench->driver->read(bench->session, buffer->memory, offset, to, bytes, &error))
        bench_fail(bench, PROBE_ERROR, "%s", error.message);
}

bool reserve_output(Bench *bench, size_t items, Error *error) {
    if (bench->out && bench->out->bytes >= items * sizeof(uint32_t))
        return true;
    uint32_t *poison = ARENA_ARRAY(bench->arena, uint32_t, items);
    for (size_t i = 0; i < items; i++)
        poison[i] = POISON;
    Buffer *larger = bench_buffer(bench, poison, items * sizeof *poison);
    if (!larger->memory)
        return set_error(error, "%s", larger->error);
    if (bench->out)
        bench_release(bench, bench->out);
    bench->out = larger;
    bench->poison = poison;
    bench->out_copy = ARENA_ARRAY(bench->arena, uint32_t, items);
    return true;
}
