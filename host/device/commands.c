/* Blocking copies and timed launches. */
#include "host/device/opencl.h"

#include "host/os/process.h"

#include <math.h>

bool write_memory(Session *session, Memory *memory, size_t offset, const void *from, size_t bytes,
                  Error *error) {
    /* A blocking write may return once the source is copied aside, and the rest would land in the next
     * launch's time. */
    return succeeded(clEnqueueWriteBuffer(session->queue, memory->handle, CL_TRUE, offset, bytes, from, 0,
                                          NULL, NULL),
                     "clEnqueueWriteBuffer", error) &&
           succeeded(clFinish(session->queue), "clFinish", error);
}

bool read_memory(Session *session, Memory *memory, size_t offset, void *to, size_t bytes, Error *error) {
    return succeeded(
        clEnqueueReadBuffer(session->queue, memory->handle, CL_TRUE, offset, bytes, to, 0, NULL, NULL),
        "clEnqueueReadBuffer", error);
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, const Arg *arg) {
    switch (arg->kind) {
    case ARG_UINT:
        return clSetKernelArg(kernel, index, sizeof arg->number, &arg->number);
    case ARG_FLOAT:
        return clSetKernelArg(kernel, index, sizeof arg->real, &arg->real);
    case ARG_BUFFER:
        return arg->buffer->memory
                   ? clSetKernelArg(kernel, index, sizeof(cl_mem), &arg->buffer->memory->handle)
                   : CL_INVALID_MEM_OBJECT;
    case ARG_LOCAL:
        return clSetKernelArg(kernel, index, arg->number, NULL);
    case ARG_END:
        break;
    }
    return CL_SUCCESS;
}

bool set_arguments(const Dispatch *dispatch, Error *error) {
    for (cl_uint i = 0; i < COUNT_OF(dispatch->args); i++)
        if (!succeeded(set_argument(dispatch->kernel->handle, i, &dispatch->args[i]), "clSetKernelArg",
                       error))
            return false;
    return true;
}

/* Only START and END: some drivers take the other stamps from another clock. Stamps can pass 2^53, so they
 * are subtracted as integers, and compared first. */
static double event_duration(cl_event event) {
    cl_ulong start = 0, end = 0;
    if (clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL) !=
            CL_SUCCESS ||
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL) != CL_SUCCESS)
        return NAN;
    return end >= start ? (double)(end - start) : -(double)(start - end);
}

/* clFinish can report success for a command that ended in an error. */
bool completed(cl_event event, Error *error) {
    cl_int status = CL_COMPLETE;
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status >= 0 || succeeded(status, "the command", error);
}

bool launch_kernel(Session *session, const Dispatch *dispatch, Timing *timing, Error *error) {
    if (!set_arguments(dispatch, error))
        return false;
    size_t items = dispatch->groups * dispatch->group_size;
    cl_event event = NULL;
    double start_ns = monotonic_ns();
    bool ok = succeeded(clEnqueueNDRangeKernel(session->queue, dispatch->kernel->handle, 1, NULL, &items,
                                               &dispatch->group_size, 0, NULL, &event),
                        "clEnqueueNDRangeKernel", error) &&
              succeeded(clFinish(session->queue), "clFinish", error);
    timing->host_ns = monotonic_ns() - start_ns;
    ok = ok && completed(event, error);
    timing->event_ns = ok && session->profiling ? event_duration(event) : NAN;
    if (event)
        clReleaseEvent(event);
    return ok;
}
