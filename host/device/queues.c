/* A session's contexts and their command queues. */
#include "host/device/opencl.h"

static bool create_context(Session *session, cl_uint count, cl_context *context) {
    cl_int status = CL_SUCCESS;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)session->platform, 0};
    cl_device_id devices[] = {session->device, session->peer};
    *context = clCreateContext(properties, count, devices, NULL, NULL, &status);
    return succeeded(session, status, count == 1 ? "clCreateContext" : "clCreateContext for two devices");
}

bool open_context(Session *session) {
    if (!create_context(session, 1, &session->context))
        return false;
    /* Profiling is mandatory, but some drivers refuse it, and the second try then goes without. */
    session->profiling = true;
    session->profiling = find_queue(session, QUEUES_PROFILED, 0) != NULL;
    session->queue = find_queue(session, QUEUES_PROFILED, 0);
    return session->queue != NULL;
}

bool open_pair_context(Session *session) {
    return session->pair_context ||
           (find_peer(session) && create_context(session, 2, &session->pair_context));
}

cl_command_queue find_queue(Session *session, QueueSet set, unsigned index) {
    cl_command_queue *queue = &session->queues[set][index];
    if (*queue)
        return *queue;
    bool paired = set == QUEUES_PAIRED, profiled = set == QUEUES_PROFILED && session->profiling;
    cl_int status = CL_SUCCESS;
    *queue = clCreateCommandQueue(paired ? session->pair_context : session->context,
                                  paired && index ? session->peer : session->device,
                                  profiled ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
    if (!succeeded(session, status, "clCreateCommandQueue"))
        *queue = NULL;
    return *queue;
}
