/* A session's contexts and their command queues. */
#include "host/device/opencl.h"

static bool create_context(Session *session, cl_uint count, cl_context *context, Error *error) {
    cl_int status = CL_SUCCESS;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)session->platform, 0};
    cl_device_id devices[] = {session->device, session->peer};
    *context = clCreateContext(properties, count, devices, NULL, NULL, &status);
    return succeeded(status, count == 1 ? "clCreateContext" : "clCreateContext for two devices", error);
}

bool open_context(Session *session, Error *error) {
    if (!create_context(session, 1, &session->context, error))
        return false;
    /* Profiling is mandatory, but some drivers refuse it, and the second try then goes without. */
    session->profiling = true;
    session->profiling = find_queue(session, QUEUES_PROFILED, 0, error) != NULL;
    session->queue = find_queue(session, QUEUES_PROFILED, 0, error);
    return session->queue != NULL;
}

bool open_pair_context(Session *session, Error *error) {
    if (session->pair_context)
        return true;
    session->peer = find_peer(session->platform, session->device);
    return session->peer ? create_context(session, 2, &session->pair_context, error)
                         : set_error(error, "the platform has no second device of this kind");
}

cl_command_queue find_queue(Session *session, QueueSet set, unsigned index, Error *error) {
    cl_command_queue *queue = &session->queues[set][index];
    if (*queue)
        return *queue;
    bool paired = set == QUEUES_PAIRED, profiled = set == QUEUES_PROFILED && session->profiling;
    cl_int status = CL_SUCCESS;
    *queue = clCreateCommandQueue(paired ? session->pair_context : session->context,
                                  paired && index ? session->peer : session->device,
                                  profiled ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
    if (!succeeded(status, "clCreateCommandQueue", error))
        *queue = NULL;
    return *queue;
}

void close_contexts(Session *session) {
    for (size_t set = 0; set < QUEUE_SET_COUNT; set++)
        for (size_t i = 0; i < MAX_QUEUES; i++)
            if (session->queues[set][i])
                clReleaseCommandQueue(session->queues[set][i]);
    if (session->pair_context)
        clReleaseContext(session->pair_context);
    if (session->context)
        clReleaseContext(session->context);
}
