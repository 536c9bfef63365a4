/* A variant whose transfers are timed with it. Each chunk has buffers of its own on the device, and its
 * upload, its launch and its download go to three queues, so that they can overlap with those of other
 * chunks. */
#pragma once

#include "host/run/job_buffers.h"

typedef struct {
    JobMemory *memory;
    const JobVariant *variant;
    LIST_OF(struct ChunkedBuffer) buffers;
    Operation *operations;
    size_t count;
} Pipeline;

/* `whole` is the launch over all chunks, without the buffers that are transferred. */
Pipeline *pipeline_new(JobMemory *memory, const JobVariant *variant, const Dispatch *whole);
/* Restores the transferred buffers and runs every chunk. */
bool pipeline_run(Pipeline *pipeline, Timing *timing);
/* Does for every chunk what read_back does, and enters the transferred buffers in `results` for
 * verify_outputs. */
bool pipeline_read_back(Pipeline *pipeline, const char **results);

static inline bool is_transferred(const JobVariant *variant, const JobBuffer *buffer) {
    return buffers_contain(variant->uploads, buffer) || buffers_contain(variant->downloads, buffer);
}
