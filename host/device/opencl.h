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
    void *host;    /* The buffer's lasting map or, without a buffer, memory of the host's own. */
};

struct Program {
    cl_program handle;
    /* Where register counts may be found, if COUNT_REGISTERS asked for them. */
    const char *log;
    unsigned char *binary;
    size_t binary_size;
    bool tells_spills; /* Through Intel's query. */
};

struct Kernel {
    cl_kernel handle;
};

struct Session {
    Arena *arena;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    bool profiling;
    /* Made when first needed. */
    cl_command_queue more_queues[QUEUE_SET_COUNT][MAX_QUEUES];
    cl_device_id peer;
    cl_context pair_context;
    LIST_OF(Memory) memories;
    LIST_OF(Program) programs;
    LIST_OF(Kernel) kernels;
};

/* errors.c: true for CL_SUCCESS; otherwise names the call and the error. */
bool succeeded(cl_int status, const char *call, Error *error);

/* devices.c */
void list_devices(const DeviceSink *sink);
bool find_device(DeviceAddress address, cl_platform_id *platform, cl_device_id *device, Error *error);
/* Another device of the same type on the same platform. */
bool find_peer(cl_device_id device, cl_platform_id *platform, cl_device_id *peer);

/* queries.c */
/* NAN if the query fails or answers 0. */
double query_number(cl_device_id device, cl_device_info query);
bool has_extension(const Session *session, const char *extension);
Device describe_device(Arena *arena, cl_platform_id platform, cl_device_id id);

/* compile.c */
Program *build_program(Session *session, const char *source, const char *options, const char **log,
                       Error *error);
Kernel *make_kernel(Session *session, Program *program, const char *name, KernelInfo *info, Error *error);

/* session.c: hands a memory object to the session, which releases it. */
Memory *adopt_memory(Session *session, cl_mem handle);

/* images.c */
Memory *create_image(Session *session, const void *texels, ImageShape shape, Error *error);

/* commands.c */
bool write_memory(Session *session, Memory *memory, size_t offset, const void *from, size_t bytes,
                  Error *error);
bool read_memory(Session *session, Memory *memory, size_t offset, void *to, size_t bytes, Error *error);
bool launch_kernel(Session *session, const Dispatch *dispatch, Timing *timing, Error *error);
bool set_arguments(const Dispatch *dispatch, Error *error);
bool completed(cl_event event, Error *error);

/* places.c */
Memory *allocate_at(Session *session, MemoryKind place, size_t bytes, void **host, Error *error);
void release_memory(Session *session, Memory *memory);
cl_command_queue find_queue(Session *session, QueueSet set, unsigned index, Error *error);
void release_more_queues(Session *session);

/* batches.c */
/* Whether clEnqueueMapBuffer's two results mean success. */
bool mapped(const void *host, cl_int status, Error *error);
bool submit_batch(Session *session, QueueSet set, Operation *operations, size_t count, double *wall_ns,
                  Error *error);
