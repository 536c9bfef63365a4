#include "tests/support/null_driver.h"

#include <math.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

void (*null_driver_describe_kernel)(const char *name, const char *options, KernelInfo *info);

static max_align_t handle;

static Session *open_session(DeviceAddress address, Error *error) {
    return (Session *)&handle;
}

static void close_session(Session *session) {
}

/* A program is its options. */
static Program *build(Session *session, const char *source, const char *options, const char **log) {
    *log = NULL;
    return (Program *)options;
}

static Kernel *kernel(Session *session, Program *program, const char *name, KernelInfo *info) {
    *info = (KernelInfo){1024, 32, 0, 0, NAN, NAN};
    if (null_driver_describe_kernel)
        null_driver_describe_kernel(name, (const char *)program, info);
    return (Kernel *)&handle;
}

static Memory *create_image(Session *session, const void *texels, ImageShape shape) {
    return (Memory *)&handle;
}

static void release(Session *session, Memory *memory) {
}

static bool write_to(Session *session, Memory *memory, size_t offset, const void *from, size_t bytes) {
    return true;
}

static bool read_from(Session *session, Memory *memory, size_t offset, void *to, size_t bytes) {
    return true;
}

static bool launch(Session *session, const Dispatch *dispatch, Timing *timing) {
    *timing = (Timing){1, 1};
    return true;
}

static Memory *allocate(Session *session, MemoryKind kind, size_t bytes, void **host) {
    *host = &handle;
    return (Memory *)&handle;
}

static bool submit(Session *session, QueueSet queues, Operation *operations, size_t count, double *wall_ns) {
    *wall_ns = 1;
    return true;
}

// NOLINTEND(misc-unused-parameters)

const Driver null_driver = {
    .open = open_session,
    .close = close_session,
    .build = build,
    .kernel = kernel,
    .allocate = allocate,
    .create_image = create_image,
    .release = release,
    .write = write_to,
    .read = read_from,
    .launch = launch,
    .submit = submit,
};
