/* A context with its queue and memory, and the table that offers this folder to the harness. */
#include "host/device/opencl.h"

static void close_session(Session *session) {
    FOR_EACH (Kernel, kernel, session->kernels)
        clReleaseKernel(kernel->handle);
    FOR_EACH (Program, program, session->programs)
        clReleaseProgram(program->handle);
    FOR_EACH (Memory, memory, session->memories)
        release_memory(session, memory);
    release_more_queues(session);
    if (session->queue)
        clReleaseCommandQueue(session->queue);
    if (session->context)
        clReleaseContext(session->context);
    arena_free(session->arena);
}

static bool connect_to(Session *session, DeviceAddress address, Error *error) {
    cl_platform_id platform = NULL;
    if (!find_device(address, &platform, &session->device, error))
        return false;
    cl_int status = CL_SUCCESS;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    session->context = clCreateContext(properties, 1, &session->device, NULL, NULL, &status);
    if (!succeeded(status, "clCreateContext", error))
        return false;
    /* Profiling is mandatory, but some drivers refuse it. */
    session->queue =
        clCreateCommandQueue(session->context, session->device, CL_QUEUE_PROFILING_ENABLE, &status);
    session->profiling = status == CL_SUCCESS;
    if (!session->profiling)
        session->queue = clCreateCommandQueue(session->context, session->device, 0, &status);
    return succeeded(status, "clCreateCommandQueue", error);
}

static Session *open_session(DeviceAddress address, Error *error) {
    Arena *arena = arena_new();
    Session *session = ARENA_NEW(arena, Session);
    session->arena = arena;
    if (connect_to(session, address, error))
        return session;
    close_session(session);
    return NULL;
}

const Driver opencl_driver = {
    .list = list_devices,
    .open = open_session,
    .close = close_session,
    .build = build_program,
    .kernel = make_kernel,
    .allocate = allocate_memory,
    .create_image = create_image,
    .release = release_memory,
    .write = write_memory,
    .read = read_memory,
    .launch = launch_kernel,
    .submit = submit_batch,
};
