#include "host/run/pipeline.h"

#include <math.h>
#include <string.h>

enum { UPLOAD_QUEUE, KERNEL_QUEUE, DOWNLOAD_QUEUE };

typedef struct ChunkedBuffer {
    LiveBuffer *whole;
    size_t chunk_bytes;
    LiveBuffers chunks;
} ChunkedBuffer;

static bool add_chunked_buffer(Pipeline *pipeline, const JobBuffer *spec, size_t chunks) {
    ProbeRun *run = pipeline->memory->run;
    ChunkedBuffer buffer = {buffer_in_pinned_memory(pipeline->memory, spec), job_buffer_bytes(spec) / chunks};
    if (!buffer.whole)
        return false;
    for (size_t i = 0; i < chunks; i++) {
        LiveBuffer *chunk = chunk_on_device(pipeline->memory, buffer.whole, chunks, i);
        if (!chunk)
            return false;
        LIST_ADD(run->arena, buffer.chunks, chunk);
    }
    LIST_ADD_COPY(run->arena, pipeline->buffers, buffer);
    return true;
}

/* Returns the last transfer that it adds, or NULL. */
static const Operation *add_transfers(Pipeline *pipeline, JobBuffers moved, size_t chunk,
                                      Operation transfer) {
    const Operation *last = NULL;
    FOR_EACH (ChunkedBuffer, buffer, pipeline->buffers)
        if (buffers_contain(moved, buffer->whole->spec)) {
            transfer.memory = buffer->chunks.items[chunk]->device->memory;
            transfer.bytes = buffer->chunk_bytes;
            transfer.host = (char *)buffer->whole->pinned->host + chunk * buffer->chunk_bytes;
            last = &pipeline->operations[pipeline->count];
            pipeline->operations[pipeline->count++] = transfer;
        }
    return last;
}

static void add_chunk(Pipeline *pipeline, size_t chunk, Dispatch dispatch) {
    const JobVariant *variant = pipeline->variant;
    for (size_t i = 0; i < variant->arguments.count; i++)
        FOR_EACH (ChunkedBuffer, buffer, pipeline->buffers)
            if (variant->arguments.items[i]->buffer == buffer->whole->spec)
                dispatch.args[i] = arg_buffer(buffer->chunks.items[chunk]->device);
    const Operation *uploaded =
        add_transfers(pipeline, variant->uploads, chunk, (Operation){OPERATION_WRITE, UPLOAD_QUEUE});
    Operation *launch = &pipeline->operations[pipeline->count++];
    *launch =
        (Operation){OPERATION_KERNEL, KERNEL_QUEUE, uploaded,
                    .dispatch = arena_copy(pipeline->memory->run->arena, &dispatch, 1, sizeof dispatch)};
    add_transfers(pipeline, variant->downloads, chunk, (Operation){OPERATION_READ, DOWNLOAD_QUEUE, launch});
}

Pipeline *pipeline_new(JobMemory *memory, const JobVariant *variant, const Dispatch *whole) {
    Arena *arena = memory->run->arena;
    size_t chunks = (size_t)variant->record->chunks;
    Pipeline *pipeline = ARENA_NEW(arena, Pipeline);
    *pipeline =
        (Pipeline){memory, variant,
                   .operations = ARENA_ARRAY(
                       arena, Operation, chunks * (variant->uploads.count + 1 + variant->downloads.count))};
    FOR_EACH (JobBuffer, spec, variant->buffers)
        if (is_transferred(variant, spec) && !add_chunked_buffer(pipeline, spec, chunks))
            return NULL;
    Dispatch dispatch = *whole;
    dispatch.range.global[dispatch.range.dimensions - 1] /= chunks;
    for (size_t chunk = 0; chunk < chunks; chunk++)
        add_chunk(pipeline, chunk, dispatch);
    return pipeline;
}

static bool restore_chunked(const Pipeline *pipeline, const ChunkedBuffer *buffer) {
    const LiveBuffer *whole = buffer->whole;
    memcpy(whole->pinned->host, whole->initial, job_buffer_bytes(whole->spec));
    FOR_EACH (LiveBuffer, chunk, buffer->chunks) {
        chunk->dirty = !buffers_contain(pipeline->variant->uploads, whole->spec);
        if (!restore_buffer(pipeline->memory, chunk))
            return false;
    }
    return true;
}

bool pipeline_run(Pipeline *pipeline, Timing *timing) {
    const ProbeRun *run = pipeline->memory->run;
    FOR_EACH (ChunkedBuffer, buffer, pipeline->buffers)
        if (!restore_chunked(pipeline, buffer))
            return false;
    timing->event_ns = NAN;
    return run->driver->submit(run->session, QUEUES_PLAIN, pipeline->operations, pipeline->count,
                               &timing->host_ns);
}

bool pipeline_read_back(Pipeline *pipeline, const char **results) {
    FOR_EACH (ChunkedBuffer, buffer, pipeline->buffers) {
        LiveBuffer *whole = buffer->whole;
        for (size_t i = 0; i < buffer->chunks.count; i++) {
            if (!read_back(pipeline->memory, buffer->chunks.items[i]))
                return false;
            memcpy(whole->copy + i * buffer->chunk_bytes, buffer->chunks.items[i]->copy, buffer->chunk_bytes);
        }
        bool downloaded = buffers_contain(pipeline->variant->downloads, whole->spec);
        results[whole->spec->index] = downloaded ? whole->pinned->host : whole->copy;
    }
    return true;
}
