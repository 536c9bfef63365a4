/* Blocking copies, timed launches, and batches of commands on several queues. */
#include "host/device/opencl.h"

#include "host/os/process.h"

#include <math.h>
#include <stdlib.h>

bool write_memory(Session *session, Memory *memory, size_t offset, const void *from, size_t bytes) {
    /* A blocking write may return once the source is copied aside, and the transfer would then count in the
     * next launch's time. */
    return succeeded(session,
                     clEnqueueWriteBuffer(session->queue, memory->handle, CL_TRUE, offset, bytes, from, 0,
                                          NULL, NULL),
                     "clEnqueueWriteBuffer") &&
           succeeded(session, clFinish(session->queue), "clFinish");
}

bool read_memory(Session *session, Memory *memory, size_t offset, void *to, size_t bytes) {
    return succeeded(
        session,
        clEnqueueReadBuffer(session->queue, memory->handle, CL_TRUE, offset, bytes, to, 0, NULL, NULL),
        "clEnqueueReadBuffer");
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

static bool set_arguments(Session *session, const Dispatch *dispatch) {
    for (cl_uint i = 0; i < COUNT_OF(dispatch->args); i++)
        if (!succeeded(session, set_argument((cl_kernel)dispatch->kernel, i, &dispatch->args[i]),
                       "clSetKernelArg"))
            return false;
    return true;
}

static bool enqueue_kernel(Session *session, cl_command_queue queue, const Dispatch *dispatch,
                           const cl_event *after, cl_event *event) {
    size_t work_items = dispatch->groups * dispatch->group_size;
    return succeeded(session,
                     clEnqueueNDRangeKernel(queue, (cl_kernel)dispatch->kernel, 1, NULL, &work_items,
                                            &dispatch->group_size, after != NULL, after, event),
                     "clEnqueueNDRangeKernel");
}

/* Returns one of an event's times in nanoseconds since the start of `origin`, or NAN. Only starts and ends
 * are used, because some drivers take the other times from another clock. Times can pass 2^53, so they are
 * subtracted as integers. */
static double event_time(cl_event event, cl_profiling_info name, cl_event origin) {
    cl_ulong start = 0, time = 0;
    if (clGetEventProfilingInfo(origin, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL) !=
            CL_SUCCESS ||
        clGetEventProfilingInfo(event, name, sizeof time, &time, NULL) != CL_SUCCESS)
        return NAN;
    return time >= start ? (double)(time - start) : -(double)(start - time);
}

/* clFinish can report success for a command that ended in an error. */
static bool completed(Session *session, cl_event event) {
    cl_int status = CL_COMPLETE;
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status >= 0 || succeeded(session, status, "the command");
}

bool launch_kernel(Session *session, const Dispatch *dispatch, Timing *timing) {
    if (!set_arguments(session, dispatch))
        return false;
    cl_event event = NULL;
    double start_ns = monotonic_ns();
    bool ok = enqueue_kernel(session, session->queue, dispatch, NULL, &event) &&
              succeeded(session, clFinish(session->queue), "clFinish");
    timing->host_ns = monotonic_ns() - start_ns;
    ok = ok && completed(session, event);
    timing->event_ns = ok && session->profiling ? event_time(event, CL_PROFILING_COMMAND_END, event) : NAN;
    if (event)
        clReleaseEvent(event);
    return ok;
}

/* ---- Batches ---- */

typedef struct {
    Operation *operations;
    size_t count;
    bool profiled;
    cl_command_queue queues[MAX_QUEUES]; /* NULL where unused. */
    size_t last[MAX_QUEUES];             /* Each queue's last operation. */
    /* An event costs some drivers microseconds, so only a command that needs one gets one. */
    struct {
        bool wanted;
        cl_event handle;
    } * events;
} Batch;

static bool enqueue(Session *session, const Batch *batch, size_t index) {
    Operation *operation = &batch->operations[index];
    cl_command_queue queue = batch->queues[operation->queue];
    cl_mem memory = operation->memory ? operation->memory->handle : NULL;
    size_t offset = operation->offset, bytes = operation->bytes;
    const cl_event *after =
        operation->after ? &batch->events[operation->after - batch->operations].handle : NULL;
    cl_uint waits = operation->after != NULL;
    cl_event *event = batch->events[index].wanted ? &batch->events[index].handle : NULL;
    switch (operation->kind) {
    case OPERATION_WRITE:
        return succeeded(session,
                         clEnqueueWriteBuffer(queue, memory, CL_FALSE, offset, bytes, operation->host, waits,
                                              after, event),
                         "clEnqueueWriteBuffer");
    case OPERATION_READ:
        return succeeded(
            session,
            clEnqueueReadBuffer(queue, memory, CL_FALSE, offset, bytes, operation->host, waits, after, event),
            "clEnqueueReadBuffer");
    case OPERATION_COPY:
        return succeeded(session,
                         clEnqueueCopyBuffer(queue, memory, operation->target->handle, offset,
                                             operation->target_offset, bytes, waits, after, event),
                         "clEnqueueCopyBuffer");
    case OPERATION_MAP_TO_READ:
    case OPERATION_MAP_TO_WRITE: {
        cl_map_flags flags = operation->kind == OPERATION_MAP_TO_READ ? CL_MAP_READ : CL_MAP_WRITE;
        operation->host = map_memory(session, queue, flags, operation, after, event);
        return operation->host != NULL;
    }
    case OPERATION_UNMAP:
        return succeeded(session,
                         clEnqueueUnmapMemObject(queue, memory, operation->host, waits, after, event),
                         "clEnqueueUnmapMemObject");
    case OPERATION_KERNEL:
        break;
    }
    return set_arguments(session, operation->dispatch) &&
           enqueue_kernel(session, queue, operation->dispatch, after, event);
}

/* A queue is flushed whenever the host turns to another, because a driver need not start anything before
 * that, and because a queue may wait only for commands that have been flushed. */
static bool enqueue_all(Session *session, const Batch *batch) {
    for (size_t i = 0; i < batch->count; i++) {
        const Operation *operation = &batch->operations[i];
        cl_command_queue queue = batch->queues[operation->queue];
        bool last = i + 1 == batch->count;
        if (!enqueue(session, batch, i))
            return false;
        if (operation->awaited && !last && !succeeded(session, clFinish(queue), "clFinish"))
            return false;
        if ((last || operation[1].queue != operation->queue) &&
            !succeeded(session, clFlush(queue), "clFlush"))
            return false;
    }
    return true;
}

/* Waits for each queue's last event, because one driver's clFinish does not wait for what has been flushed.
 * It waits after a failure too, so that no command outlives its memory. Returns the first error. */
static cl_int finish_queues(const Batch *batch, bool background) {
    cl_int first_error = CL_SUCCESS;
    for (size_t i = 0; i < MAX_QUEUES; i++) {
        if (!batch->queues[i] || batch->operations[batch->last[i]].background != background)
            continue;
        const cl_event *event = &batch->events[batch->last[i]].handle;
        cl_int status = *event ? clWaitForEvents(1, event) : clFinish(batch->queues[i]);
        first_error = first_error == CL_SUCCESS ? status : first_error;
    }
    return first_error;
}

static bool read_events(Session *session, const Batch *batch) {
    cl_event origin = batch->events[0].handle;
    for (size_t i = 0; i < batch->count; i++) {
        cl_event event = batch->events[i].handle;
        Operation *operation = &batch->operations[i];
        if (event && !completed(session, event))
            return false;
        operation->start_ns = batch->profiled ? event_time(event, CL_PROFILING_COMMAND_START, origin) : NAN;
        operation->end_ns = batch->profiled ? event_time(event, CL_PROFILING_COMMAND_END, origin) : NAN;
    }
    return true;
}

static bool prepare(Session *session, QueueSet set, Batch *batch) {
    for (size_t i = 0; i < batch->count; i++) {
        const Operation *operation = &batch->operations[i];
        batch->queues[operation->queue] = find_queue(session, set, operation->queue);
        if (!batch->queues[operation->queue])
            return false;
        batch->last[operation->queue] = i;
        batch->events[i].wanted = batch->profiled;
        if (operation->after)
            batch->events[operation->after - batch->operations].wanted = true;
    }
    for (size_t i = 0; i < MAX_QUEUES; i++)
        if (batch->queues[i])
            batch->events[batch->last[i]].wanted = true;
    return true;
}

bool submit_batch(Session *session, QueueSet set, Operation *operations, size_t count, double *wall_ns) {
    Batch batch = {operations, count, .profiled = set == QUEUES_PROFILED && session->profiling};
    batch.events = must_allocate(calloc(count, sizeof *batch.events));
    bool ok = prepare(session, set, &batch);

    double start_ns = monotonic_ns();
    ok = ok && enqueue_all(session, &batch);
    cl_int status = finish_queues(&batch, false);
    *wall_ns = monotonic_ns() - start_ns;

    cl_int background_status = finish_queues(&batch, true);
    ok = ok && succeeded(session, status, "clWaitForEvents") &&
         succeeded(session, background_status, "clWaitForEvents") && read_events(session, &batch);
    for (size_t i = 0; i < count; i++)
        if (batch.events[i].handle)
            clReleaseEvent(batch.events[i].handle);
    free(batch.events);
    return ok;
}
