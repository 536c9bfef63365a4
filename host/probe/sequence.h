/* A sequence is a batch of copies, maps and kernels on several queues, for probes of the host interconnect.
 * The rules of bench.h apply.
 *
 * A sample is the wall time from the first command's submission until the host has the last one's result, so
 * event times cannot touch a figure. Before each sample the harness writes fresh sentinels at both ends of
 * all the data and at random places between, and poisons their destinations; afterwards every sentinel must
 * have arrived. Nothing is calibrated: the probe keeps its sequences far below a watchdog. */
#pragma once

#include "host/probe/bench.h"

typedef enum {
    PAGEABLE,     /* Host memory, page-aligned. */
    PINNED,       /* Host memory that the driver allocated, which lets it copy without staging. */
    ON_DEVICE,    /* An ordinary buffer. */
    HOST_VISIBLE, /* A buffer that the driver is asked to keep in host memory. */
    /* Buffers shared with a second device of the same kind, each kept on one of the two. They are copied only
     * among themselves, and queue 0 is then this device and queue 1 the other. */
    PAIR_NEAR,
    PAIR_FAR,
} MemoryKind;

/* Memory full of random bits. It counts against the memory limit, wherever it is. */
typedef struct {
    MemoryKind kind;
    Buffer buffer; /* Its size, and why it could not be had. */
    void *host;    /* PAGEABLE and PINNED: the memory itself. */
    bool filled;
} TransferBuffer;

/* If `bytes` cannot be had it is halved, down to `min`. Failing that, the points that use it are lost. */
TransferBuffer *bench_transfer_buffer(Bench *bench, MemoryKind kind, size_t bytes, size_t min);

typedef struct {
    TransferBuffer *transfer;
    size_t offset;
} BufferOffset;

/* A kernel (global uint *out, uint iterations, global const uint *in, uint one) that adds to every word. */
typedef struct {
    const char *name;
    uint32_t iterations, added;
    size_t item_bytes, group_size; /* Powers of two. The work-groups shrink to fit. */
} Addition;

typedef enum {
    COMMAND_COPY,   /* Host-to-device, device-to-host or on the device, as the two ends imply. */
    COMMAND_MAP,    /* Maps a buffer for the host to read. Unmapping it is not timed. */
    COMMAND_UNMAP,  /* Hands back a buffer that the host has mapped, untimed, and written. */
    COMMAND_KERNEL, /* Between the starts of two buffers. */
} CommandKind;

enum { MAX_QUEUES = 3 };

/* A command depends on the last one whose `to` is its `from`, and must be of the same size. */
typedef struct {
    CommandKind kind;
    BufferOffset from, to; /* Without `to`, the command works in place. */
    size_t bytes;          /* Whole words. */
    unsigned queue;
    Addition kernel;
    bool awaited;      /* The host waits for it before it submits the next. */
    bool background;   /* The clock stops without waiting for it. It must be the last on its queue. */
    const char *stage; /* If every command names one, credible event times become the point's timeline. */
} QueuedCommand;

typedef struct Sequence {
    const QueuedCommand *commands;
    size_t count;
    double work;   /* Of the whole sequence, in the unit that the series counts. */
    bool profiled; /* Needed for a timeline. It slows some drivers, so compare only like with like. */
} Sequence;

/* Adds a point, as bench_point does. The commands are copied. */
Point *bench_sequence(Bench *bench, Series *series, double x, Sequence sequence);
