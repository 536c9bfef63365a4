/* Opens and closes a session, and offers this folder to the harness as a Driver. */
#include "host/device/opencl.h"

static void close_session(Session *session) {
    FOR_EACH (Kernel, kernel, session->kernels)
        clReleaseKernel(kernel->handle);
    FOR_EACH (Program, program, session->programs)
        clReleaseProgram(program->handle);
    FOR_EACH (Memory, memory, session->memories)
        release_memory(session, memory);
    close_contexts(session);
    arena_free(session->arena);
}

static Session *open_session(DeviceAddress address, Error *error) {
    Arena *arena = arena_new();
    Session *session = ARENA_NEW(arena, Session);
    session->arena = arena;
    if (find_device(address, &session->platform, &session->device, error) && open_context(session, error))
        return session;
    close_session(session);
    return NULL;
}

const Driver opencl_driver = {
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
