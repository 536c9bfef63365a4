/* Memory at either end of the host link, within the limit. */
#include "host/run/transfer_buffers.h"

#include "host/os/process.h"
#include "host/report/units.h"

#include <string.h>

/* Stores repeat one random block, which is far longer than any compressor in hardware looks. It is also all
 * that one command fills, so even a slow link stays far below a watchdog. */
enum { BLOCK_BYTES = 1 << 20 };

bool store_on_host(const TransferBuffer *store) {
    return store->place == PAGEABLE || store->place == PINNED;
}

QueueSet store_queues(const TransferBuffer *store, bool profiled) {
    if (store->place == PAIR_NEAR || store->place == PAIR_FAR)
        return QUEUES_PAIRED;
    return profiled ? QUEUES_PROFILED : QUEUES_PLAIN;
}

unsigned store_home_queue(const TransferBuffer *store) {
    return store->place == PAIR_FAR;
}

static uint32_t *random_block(Bench *bench) {
    if (!bench->random_block) {
        bench->random_block = ARENA_ARRAY(bench->arena, uint32_t, BLOCK_BYTES / sizeof(uint32_t));
        for (uint32_t i = 0; i < BLOCK_BYTES / sizeof(uint32_t); i++)
            bench->random_block[i] = scramble(i + 1);
    }
    return bench->random_block;
}

bool store_fill(Bench *bench, TransferBuffer *store, Error *error) {
    double start_ns = monotonic_ns(), wall_ns;
    bool ok = true;
    for (size_t offset = 0; ok && offset < store->buffer.bytes; offset += BLOCK_BYTES) {
        size_t rest = store->buffer.bytes - offset;
        Operation write = {.kind = OPERATION_WRITE,
                           .queue = store_home_queue(store),
                           .memory = store->buffer.memory,
                           .offset = offset,
                           .bytes = rest < BLOCK_BYTES ? rest : BLOCK_BYTES,
                           .host = random_block(bench)};
        bench_heartbeat(bench);
        if (store_on_host(store))
            memcpy((char *)store->host + offset, write.host, write.bytes);
        else /* On the queue that a probe has anyway: drivers have few to give out. */
            ok = bench->driver->submit(bench->session, store_queues(store, true), &write, 1, &wall_ns, error);
    }
    store->filled = ok;
    bench_spent(bench, FILLING, start_ns);
    return ok;
}

/* Allocation is often lazy, so only a buffer that has been filled is known to exist. Host memory is filled
 * when it is first used. */
static bool obtain(Bench *bench, TransferBuffer *store, Error *error) {
    Buffer *buffer = &store->buffer;
    if (!bench_ok(bench))
        return set_error(error, "the probe had ended");
    if (buffer->bytes > bench_memory_left(bench))
        return set_error(error, "the memory limit leaves only %s",
                         format_quantity(bench->arena, (double)bench_memory_left(bench), "B"));
    buffer->memory =
        bench->driver->allocate_at(bench->session, store->place, buffer->bytes, &store->host, error);
    if (!buffer->memory)
        return false;
    bench->memory_left -= buffer->bytes;
    if (store_on_host(store) || store_fill(bench, store, error))
        return true;
    bench_release(bench, buffer);
    return false;
}

TransferBuffer *bench_transfer_buffer(Bench *bench, MemoryKind place, size_t bytes, size_t min) {
    TransferBuffer *store = ARENA_NEW(bench->arena, TransferBuffer);
    *store = (TransferBuffer){.place = place, .buffer.bytes = bytes};
    Error error;
    while (!obtain(bench, store, &error)) {
        if (store->buffer.bytes / 2 < min || store->buffer.bytes < 2) {
            store->buffer.bytes = bytes; /* So that it does not shrink what is sized by it. */
            store->buffer.error = arena_text(bench->arena, error.message);
            break;
        }
        store->buffer.bytes /= 2;
    }
    return store;
}
