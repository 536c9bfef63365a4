#include "host/run/buffers.h"

#include "host/os/process.h"
#include "host/report/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Some drivers use 32-bit offsets, so no buffer reaches 2 GiB. */
static const double MAX_BUFFER_BYTES = 0x1p30;
/* A CPU's buffers take the host's own memory, which the driver's compiler needs too. */
static const double CPU_MEMORY_LIMIT = 0x1.4p30;
/* This share is kept for the output and small tables, so that a probe may take all of bench_memory_left. */
static const double RESERVED_SHARE = 1.0 / 16;

enum {
    FILLED_BY_HOST = 8 << 20, /* Up to this size a copy is quicker than a kernel, above all in a simulator. */
    FILL_SLICE = 64 << 20,    /* A launch that fills this much stays far below a display watchdog. */
    FILL_GROUP = 64,
    WORDS_PER_FILLER = 16,
    /* A transfer buffer repeats one random block, which is far longer than hardware compression looks back.
     * Each command writes one block, so even a slow interconnect stays far below a watchdog. */
    BLOCK_BYTES = 1 << 20,
};

/* ---- Filling ---- */

static bool fill_from_host(ProbeRun *run, const Buffer *buffer, size_t offset, Error *error) {
    size_t bytes = buffer->bytes - offset, count = bytes / sizeof(uint32_t) + 1;
    uint32_t *words = must_allocate(malloc(count * sizeof *words));
    for (size_t i = 0; i < count; i++)
        words[i] = buffer_word(buffer, offset / sizeof *words + i);
    bool ok = run->driver->write(run->session, buffer->memory, offset, words, bytes, error);
    free(words);
    return ok;
}

/* The filling is not verified here, because the kernels that read the buffer verify it. */
static bool fill_randomly(BufferPool *pool, const Buffer *buffer, Error *error) {
    ProbeRun *run = pool->run;
    size_t offset = 0;
    while (buffer->bytes - offset > FILLED_BY_HOST) {
        KernelInfo info;
        Kernel *kernel = find_kernel(pool->programs, HARNESS_ID, "fill", NULL, &info, error);
        if (!kernel)
            return false;
        Dispatch dispatch = {
            .kernel = kernel,
            .args = {arg_buffer(buffer), arg_uint(WORDS_PER_FILLER), arg_uint(offset / sizeof(uint32_t)),
                     arg_uint(buffer->seed)},
            .group_size = smaller_size(info.max_group_size, FILL_GROUP),
        };
        size_t group_bytes = dispatch.group_size * WORDS_PER_FILLER * sizeof(uint32_t);
        dispatch.groups = smaller_size(buffer->bytes - offset, FILL_SLICE) / group_bytes;
        Timing timing;
        send_heartbeat(run);
        if (!run->driver->launch(run->session, &dispatch, &timing, error))
            return false;
        offset += dispatch.groups * group_bytes;
    }
    return offset == buffer->bytes || fill_from_host(run, buffer, offset, error);
}

bool transfer_on_host(const TransferBuffer *transfer) {
    return transfer->kind == PAGEABLE || transfer->kind == PINNED;
}

QueueSet transfer_queues(const TransferBuffer *transfer, bool profiled) {
    if (transfer->kind == PAIR_NEAR || transfer->kind == PAIR_FAR)
        return QUEUES_PAIRED;
    return profiled ? QUEUES_PROFILED : QUEUES_PLAIN;
}

unsigned transfer_home_queue(const TransferBuffer *transfer) {
    return transfer->kind == PAIR_FAR;
}

static uint32_t *random_block(BufferPool *pool) {
    if (!pool->random_block) {
        pool->random_block = arena_alloc(pool->run->arena, BLOCK_BYTES, 1);
        for (uint32_t i = 0; i < BLOCK_BYTES / sizeof(uint32_t); i++)
            pool->random_block[i] = scramble(i + 1);
    }
    return pool->random_block;
}

bool transfer_fill(BufferPool *pool, TransferBuffer *transfer, Error *error) {
    ProbeRun *run = pool->run;
    double start_ns = monotonic_ns(), wall_ns;
    bool ok = true;
    for (size_t offset = 0; ok && offset < transfer->buffer.bytes; offset += BLOCK_BYTES) {
        Operation write = {.kind = OPERATION_WRITE,
                           .queue = transfer_home_queue(transfer),
                           .memory = transfer->buffer.memory,
                           .offset = offset,
                           .bytes = smaller_size(transfer->buffer.bytes - offset, BLOCK_BYTES),
                           .host = random_block(pool)};
        send_heartbeat(run);
        if (transfer_on_host(transfer))
            memcpy((char *)transfer->host + offset, write.host, write.bytes);
        else /* The first profiled queue exists anyway, and some drivers have few queues to give out. */
            ok = run->driver->submit(run->session, transfer_queues(transfer, true), &write, 1, &wall_ns,
                                     error);
    }
    transfer->filled = ok;
    add_time_spent(run, FILLING, start_ns);
    return ok;
}

/* An image is filled as it is created, and host memory when a sequence first uses it. */
static bool fill(BufferPool *pool, const Buffer *buffer, const BufferRequest *request, Error *error) {
    ProbeRun *run = pool->run;
    if (request->transfer)
        return transfer_on_host(request->transfer) || transfer_fill(pool, request->transfer, error);
    if (!request->contents)
        return fill_randomly(pool, buffer, error);
    return request->image ||
           run->driver->write(run->session, buffer->memory, 0, request->contents, buffer->bytes, error);
}

/* ---- Allocation ---- */

double memory_limit(const Device *device, double max_memory_bytes) {
    double limit = fmin(device->global_bytes / 4, max_memory_bytes);
    return fmin(limit, device->class == CLASS_CPU ? CPU_MEMORY_LIMIT : 3 * MAX_BUFFER_BYTES);
}

static size_t largest_allowed(const BufferPool *pool, double share) {
    return (size_t)fmin(share * (double)pool->bytes_left,
                        fmin(bench_device(pool->run->bench)->max_buffer_bytes, MAX_BUFFER_BYTES));
}

size_t pool_memory_left(const BufferPool *pool) {
    return largest_allowed(pool, 1 - RESERVED_SHARE);
}

void pool_release(BufferPool *pool, Buffer *buffer) {
    static const Error released = {"its buffer had been released"};
    if (!buffer->memory)
        return;
    pool->run->driver->release(pool->run->session, buffer->memory);
    pool->bytes_left += buffer->bytes;
    buffer->memory = NULL;
    buffer->error = &released;
}

static bool can_halve(const Buffer *buffer, const BufferRequest *request) {
    return buffer->bytes > 1 && buffer->bytes / 2 >= request->min_bytes;
}

/* Drivers often allocate lazily, so only a buffer that has been filled is known to exist. */
static bool try_to_allocate(BufferPool *pool, Buffer *buffer, const BufferRequest *request, Error *error) {
    ProbeRun *run = pool->run;
    TransferBuffer *transfer = request->transfer;
    bool may_use_reserve = !transfer && !can_halve(buffer, request);
    size_t allowed = may_use_reserve ? largest_allowed(pool, 1) : pool_memory_left(pool);
    if (!still_running(run, error))
        return false;
    if (buffer->bytes > allowed)
        return set_error(error, "the memory limit leaves only %s",
                         format_quantity(run->arena, (double)allowed, "B"));
    if (buffer->bytes > pool->largest_request)
        pool->largest_request = buffer->bytes;
    send_heartbeat(run);
    void *host = NULL;
    if (request->image)
        buffer->memory = run->driver->create_image(run->session, request->contents, *request->image, error);
    else
        buffer->memory = run->driver->allocate(run->session, transfer ? transfer->kind : ON_DEVICE,
                                               buffer->bytes, transfer ? &transfer->host : &host, error);
    if (!buffer->memory)
        return false;
    pool->bytes_left -= buffer->bytes;
    if (fill(pool, buffer, request, error))
        return true;
    pool_release(pool, buffer);
    return false;
}

static void record_failure(Arena *arena, Buffer *buffer, const BufferRequest *request, Error *error) {
    if (request->transfer)
        buffer->bytes = request->bytes; /* A missing transfer buffer must not shrink what is sized by it. */
    else
        reword_error(error, "no %s of %s: %s", request->image ? "image" : "buffer",
                     format_quantity(arena, (double)buffer->bytes, "B"), error->message);
    buffer->error = arena_copy(arena, error, 1, sizeof *error);
}

Buffer *pool_allocate(BufferPool *pool, BufferRequest request) {
    static const Error no_images = {"the driver offers no images"};
    ProbeRun *run = pool->run;
    Buffer *buffer = request.transfer ? &request.transfer->buffer : ARENA_NEW(run->arena, Buffer);
    buffer->bytes = request.bytes;
    if (request.image && !bench_device(run->bench)->images) {
        buffer->error = &no_images;
        return buffer;
    }
    if (!request.contents && !request.transfer)
        buffer->seed = (uint32_t)random_next(bench_random(run->bench));
    double start_ns = monotonic_ns() - run->spent_ns[COMPILING] - run->spent_ns[FILLING];
    Error error;
    while (!try_to_allocate(pool, buffer, &request, &error) && can_halve(buffer, &request))
        buffer->bytes /= 2;
    if (!buffer->memory)
        record_failure(run->arena, buffer, &request, &error);
    /* The calls above have counted part of the time themselves. */
    add_time_spent(run, FILLING, start_ns + run->spent_ns[COMPILING] + run->spent_ns[FILLING]);
    return buffer;
}

bool buffer_exists(const Buffer *buffer, Error *error) {
    if (!buffer->memory)
        *error = *buffer->error;
    return buffer->memory != NULL;
}

void pool_write(BufferPool *pool, const Buffer *buffer, size_t offset, const void *from, size_t bytes) {
    ProbeRun *run = pool->run;
    Error error;
    if (bench_ok(run->bench) && buffer->memory &&
        !run->driver->write(run->session, buffer->memory, offset, from, bytes, &error))
        fail_probe(run, &error);
}

void pool_read(BufferPool *pool, const Buffer *buffer, size_t offset, void *to, size_t bytes) {
    ProbeRun *run = pool->run;
    Error error;
    if (bench_ok(run->bench) && buffer->memory &&
        !run->driver->read(run->session, buffer->memory, offset, to, bytes, &error))
        fail_probe(run, &error);
}
