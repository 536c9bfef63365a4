/* The device, as a table of operations. host/device implements it, so that nothing else needs OpenCL to link.
 * A session owns what it hands out. Calls block. A failure gives NULL or false, and says why in `error`. */
#pragma once

#include "host/base/error.h"
#include "host/probe/sequence.h"

/* Stands in the message between the name of a call and the name of its error. */
#define DRIVER_FAILURE " failed with "

typedef struct Session Session;
typedef struct Program Program;
typedef struct Kernel Kernel;

/* Where a device is in the loader's lists. It holds for this environment only. */
typedef struct {
    unsigned platform, device;
} DeviceAddress;

/* Gets each device as it is found, and each thing that is wrong with the set-up. */
typedef struct {
    void (*device)(void *context, DeviceAddress address, const Device *device);
    void (*trouble)(void *context, const char *message);
    void *context;
} DeviceSink;

typedef struct {
    double host_ns;
    double event_ns; /* END - START, however absurd; NAN if there is none. */
} Timing;

typedef struct {
    Kernel *kernel;
    Arg args[MAX_ARGS + 2];
    size_t groups, group_size;
} Dispatch;

typedef enum {
    OPERATION_WRITE,
    OPERATION_READ,
    OPERATION_COPY,
    OPERATION_MAP_TO_READ,
    OPERATION_MAP_TO_WRITE,
    OPERATION_UNMAP,
    OPERATION_KERNEL,
} OperationKind;

/* One command of a batch. */
typedef struct Operation Operation;
struct Operation {
    OperationKind kind;
    unsigned queue;
    const Operation *after;   /* An earlier one of the batch, on another queue, or NULL. */
    bool awaited, background; /* As in QueuedCommand. */
    Memory *memory, *target;  /* Only a copy has a target. */
    size_t offset, target_offset, bytes;
    void *host; /* A map sets it. */
    const Dispatch *dispatch;
    double start_ns, end_ns; /* Set to the event's times from any origin, however absurd, or to NAN. */
};

/* Each set has MAX_QUEUES in-order queues, except that a pair of devices has one each. */
typedef enum { QUEUES_PLAIN, QUEUES_PROFILED, QUEUES_PAIRED, QUEUE_SET_COUNT } QueueSet;

typedef struct {
    void (*list)(const DeviceSink *sink);
    Session *(*open)(DeviceAddress address, Error *error);
    void (*close)(Session *session);

    /* `log` is set whether or not the build succeeds, and may be NULL. */
    Program *(*build)(Session *session, const char *source, const char *options, const char **log,
                      Error *error);
    Kernel *(*kernel)(Session *session, Program *program, const char *name, KernelInfo *info, Error *error);

    Memory *(*allocate)(Session *session, size_t bytes, Error *error);
    Memory *(*create_image)(Session *session, const void *texels, ImageShape shape, Error *error);
    void (*release)(Session *session, Memory *memory);
    bool (*write)(Session *session, Memory *memory, size_t offset, const void *from, size_t bytes,
                  Error *error);
    bool (*read)(Session *session, Memory *memory, size_t offset, void *to, size_t bytes, Error *error);

    bool (*launch)(Session *session, const Dispatch *dispatch, Timing *timing, Error *error);

    /* Sets `host` for PAGEABLE and PINNED. */
    Memory *(*allocate_at)(Session *session, MemoryKind place, size_t bytes, void **host, Error *error);
    /* Returns once every operation has ended. `wall_ns` leaves out the wait for those in the background. */
    bool (*submit)(Session *session, QueueSet queues, Operation *operations, size_t count, double *wall_ns,
                   Error *error);
} Driver;

extern const Driver opencl_driver;
