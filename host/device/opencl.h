/* What the files of host/device share. Nothing outside this folder includes it. */
#pragma once

/* Simulators often have only OpenCL 1.0's calls, some of which later versions deprecate. */
#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include "host/device/driver.h"

struct Memory {
    cl_mem handle; /* NULL once released. */
    void *host;    /* The buffer's permanent mapping or, if there is no buffer, ordinary host memory. */
};

struct Program {
    cl_program handle;
    /* Where register counts may be found, if COUNT_REGISTERS asked for them. */
    const char *log;
    unsigned char *binary;
    size_t binary_size;
    bool tells_spills; /* Whether Intel's query for spills applies. */
};

struct Kernel {
    cl_kernel handle;
};

struct Session {
    Arena *arena;
    cl_platform_id platform;
    cl_device_id device, peer; /* `peer` and `pair_context` are set when first needed. */
    cl_context context, pair_context;
    cl_command_queue queues[QUEUE_SET_COUNT][MAX_QUEUES]; /* Each is made when it is first needed. */
    cl_command_queue queue;                               /* The first of QUEUES_PROFILED. */
    bool profiling;
    LIST_OF(Memory) memories;
    LIST_OF(Program) programs;
    LIST_OF(Kernel) kernels;
};

/* errors.c */
/* Returns true for CL_SUCCESS, or else sets an error of this kind that names the call and the status. */
bool succeeded_as(ErrorKind kind, cl_int status, const char *call, Error *error);
#define succeeded(status, call, error) succeeded_as(ERROR_DRIVER, status, call, error)

/* devices.c */
bool find_device(DeviceAddress address, cl_platform_id *platform, cl_device_id *device, Error *error);
/* Returns another device of the same type on the platform, or NULL. */
cl_device_id find_peer(cl_platform_id platform, cl_device_id device);

/* queues.c */
/* Opens the context of the device and its first queue, or the context that it shares with its peer. */
bool open_context(Session *session, Error *error);
bool open_pair_context(Session *session, Error *error);
cl_command_queue find_queue(Session *session, QueueSet set, unsigned index, Error *error);
void close_contexts(Session *session);

/* queries.c */
/* Returns NAN if the query fails or answers 0. */
double query_number(cl_device_id device, cl_device_info query);
const char *platform_name(Arena *arena, cl_platform_id platform); /* NULL if it has none. */
bool has_extension(const Session *session, const char *extension);
Device describe_device(Arena *arena, cl_platform_id platform, cl_device_id id);

/* compile.c */
Program *build_program(Session *session, const char *source, const char *options, const char **log,
                       Error *error);
Kernel *make_kernel(Session *session, Program *program, const char *name, KernelInfo *info, Error *error);

/* images.c */
Memory *create_image(Session *session, const void *texels, ImageShape shape, Error *error);

/* commands.c */
bool write_memory(Session *session, Memory *memory, size_t offset, const void *from, size_t bytes,
                  Error *error);
bool read_memory(Session *session, Memory *memory, size_t offset, void *to, size_t bytes, Error *error);
bool launch_kernel(Session *session, const Dispatch *dispatch, Timing *timing, Error *error);
bool submit_batch(Session *session, QueueSet set, Operation *operations, size_t count, double *wall_ns,
                  Error *error);

/* memory_kinds.c */
/* Hands a memory object to the session, which releases it when it closes. */
Memory *adopt_memory(Session *session, cl_mem handle);
Memory *allocate_memory(Session *session, MemoryKind kind, size_t bytes, void **host, Error *error);
void release_memory(Session *session, Memory *memory);
/* Returns whether clEnqueueMapBuffer's two results mean success. */
bool mapped(const void *host, cl_int status, Error *error);
