/* The device, as a table of operations, so that the harness can be tested without OpenCL. A session owns all
 * that it hands out. Every call blocks. A call that fails returns NULL or false, and sets the error that the
 * session was opened with. */
#pragma once

#include "host/kernel/job.h"
#include "host/probe/sequence.h"

typedef struct Session Session;
typedef struct Program Program;
typedef struct Kernel Kernel;

/* Where a device is in the loader's lists. It holds for this environment only. */
typedef struct {
    double platform, device;
    double peer; /* The second device of that platform that the user chose for peer copies, or NAN. */
} DeviceAddress;

/* Passes on each OpenCL device as it is found, and a sentence for each problem with the set-up. A trouble may
 * be harmless; a fault names its own cure. */
void list_devices(Arena *arena, void (*found)(Arena *arena, DeviceAddress address, const Device *device),
                  void (*trouble)(const char *sentence), void (*fault)(const char *sentence));

typedef struct {
    double host_ns;
    double event_ns; /* The event's end minus its start, unchecked; NAN if the driver gives no times. */
} Timing;

/* Local sizes of 0 are left to the driver. */
typedef struct {
    unsigned dimensions;
    size_t global[MAX_DIMENSIONS], local[MAX_DIMENSIONS];
} NDRange;

typedef struct {
    Kernel *kernel;
    Arg args[MAX_VARIANT_ARGS];
    size_t groups, group_size;
    NDRange range; /* If it has dimensions, it replaces the two above. */
} Dispatch;

typedef struct {
    /* A buffer is global or constant. Images and samplers are opaque. */
    enum { PARAMETER_VALUE, PARAMETER_BUFFER, PARAMETER_LOCAL, PARAMETER_OPAQUE } kind;
    const char *type, *name; /* As in "float4*" and "out". */
} KernelParameter;

typedef struct {
    double count; /* NAN if the driver does not tell. */
    /* These need OpenCL 1.2 and a program that was built with DESCRIBE_PARAMETERS. */
    LIST_OF(KernelParameter) parameters;
} Signature;
#define DESCRIBE_PARAMETERS "-DDESCRIBE_PARAMETERS=1"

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
    void *host; /* The source of a write or the target of a read. A map sets it for the unmap. */
    const Dispatch *dispatch;
    double start_ns, end_ns; /* They receive the event's times, unchecked and from any origin, or NAN. */
};

/* Each set has MAX_QUEUES in-order queues, except that a pair of devices has one each. */
typedef enum { QUEUES_PLAIN, QUEUES_PROFILED, QUEUES_PAIRED, QUEUE_SET_COUNT } QueueSet;

typedef struct {
    Session *(*open)(DeviceAddress address, Error *error);
    void (*close)(Session *session);

    /* `log` is set whether or not the build succeeds, and may be NULL. */
    Program *(*build)(Session *session, const char *source, const char *options, const char **log);
    Kernel *(*kernel)(Session *session, Program *program, const char *name, KernelInfo *info);

    /* It sets `host` to the memory itself for PAGEABLE and PINNED, and otherwise to NULL. */
    Memory *(*allocate)(Session *session, MemoryKind kind, size_t bytes, void **host);
    Memory *(*create_image)(Session *session, const void *texels, ImageShape shape);
    void (*release)(Session *session, Memory *memory);
    bool (*write)(Session *session, Memory *memory, size_t offset, const void *from, size_t bytes);
    bool (*read)(Session *session, Memory *memory, size_t offset, void *to, size_t bytes);

    bool (*launch)(Session *session, const Dispatch *dispatch, Timing *timing);
    /* Returns once every operation has ended. `wall_ns` leaves out the wait for those in the background. */
    bool (*submit)(Session *session, QueueSet queues, Operation *operations, size_t count, double *wall_ns);

    Signature (*signature)(Session *session, Kernel *kernel);
} Driver;

extern const Driver opencl_driver;

/* Whether the driver's status in an error may mean that a buffer, or a work-group, was too large. */
bool driver_refused_memory(const Error *error);
bool driver_refused_group_size(const Error *error);
/* The same, for an error from creating or first filling a buffer, where a vaguer status means it too. */
bool driver_refused_new_buffer(const Error *error);
/* Whether the status can mean nothing but that a launch's local sizes are not allowed. */
bool driver_refused_local_sizes(const Error *error);
/* Whether the program has no kernel of the name that was asked for. */
bool driver_lacks_kernel(const Error *error);
