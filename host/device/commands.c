/* Blocking copies, timed launches, and batches of commands on several queues. */
#include "host/device/opencl.h"

#include "host/os/process.h"

#include <math.h>
#include <stdlib.h>

bool write_memory(Session *session, Memory *memory, size_t offset, const void *from, size_t bytes,
                  Error *error) {
    /* A blocking write may return once the source is copied aside, and the transfer would then count in the
     * next launch's time. */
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

static bool set_arguments(const Dispatch *dispatch, Error *error) {
    for (cl_uint i = 0; i < COUNT_OF(dispatch->args); i++)
        if (!succeeded(set_argument(dispatch->kernel->handle, i, &dispatch->args[i]), "clSetKernelArg",
                       error))
            return false;
    return true;
}

static bool enqueue_kernel(cl_command_queue queue, const Dispatch *dispatch, const cl_event *after,
                           cl_event *event, Error *error) {
    size_t work_items = dispatch->groups * dispatch->group_size;
    return succeeded(clEnqueueNDRangeKernel(queue, dispatch->kernel->handle, 1, NULL, &work_items,
                                            &dispatch->group_size, after != NULL, after, event),
                     "clEnqueueNDRangeKernel", error);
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
static bool completed(cl_event event, Error *error) {
    cl_int status = CL_COMPLETE;
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status >= 0 || succeeded(status, "the command", error);
}

bool launch_kernel(Session *session, const Dispatch *dispatch, Timing *timing, Error *error) {
    if (!set_arguments(dispatch, error))
        return false;
    cl_event event = NULL;
    double start_ns = monotonic_ns();
    bool ok = enqueue_kernel(session->queue, dispatch, NULL, &event, error) &&
              succeeded(clFinish(session->queue), "clFinish", error);
    timing->host_ns = monotonic_ns() - start_ns;
    ok = ok && completed(event, error);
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

static bool enqueue(const Batch *batch, size_t index, Error *error) {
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
        return succeeded(clEnqueueWriteBuffer(queue, memory, CL_FALSE, offset, bytes, operation->host, waits,
                                              after, event),
                         "clEnqueueWriteBuffer", error);
    case OPERATION_READ:
        return succeeded(
            clEnqueueReadBuffer(queue, memory, CL_FALSE, offset, bytes, operation->host, waits, after, event),
            "clEnqueueReadBuffer", error);
    case OPERATION_COPY:
        return succeeded(clEnqueueCopyBuffer(queue, memory, operation->target->handle, offset,
                                             operation->target_offset, bytes, waits, after, event),
                         "clEnqueueCopyBuffer", error);
    case OPERATION_MAP_TO_READ:
    case OPERATION_MAP_TO_WRITE: {
        cl_int status = CL_SUCCESS;
        cl_map_flags flags = operation->kind == OPERATION_MAP_TO_READ ? CL_MAP_READ : CL_MAP_WRITE;
        operation->host =
            clEnqueueMapBuffer(queue, memory, CL_TRUE, flags, offset, bytes, waits, after, event, &status);
        return mapped(operation->host, status, error);
    }
    case OPERATION_UNMAP:
        return succeeded(clEnqueueUnmapMemObject(queue, memory, operation->host, waits, after, event),
                         "clEnqueueUnmapMemObject", error);
    case OPERATION_KERNEL:
        break;
    }
    return set_arguments(operation->dispatch, error) &&
           enqueue_kernel(queue, operation->dispatch, after, event, error);
}

/* A queue is flushed whenever the host turns to another, because a driver need not start anything before
 * that, and because a queue may wait only for commands that have been flushed. */
static bool enqueue_all(const Batch *batch, Error *error) {
    for (size_t i = 0; i < batch->count; i++) {
        const Operation *operation = &batch->operations[i];
        cl_command_queue queue = batch->queues[operation->queue];
        bool last = i + 1 == batch->count;
        if (!enqueue(batch, i, error))
            return false;
        if (operation->awaited && !last && !succeeded(clFinish(queue), "clFinish", error))
            return false;
        if ((last || operation[1].queue != operation->queue) && !succeeded(clFlush(queue), "clFlush", error))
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

static bool read_events(const Batch *batch, Error *error) {
    cl_event origin = batch->events[0].handle;
    for (size_t i = 0; i < batch->count; i++) {
        cl_event event = batch->events[i].handle;
        Operation *operation = &batch->operations[i];
        if (event && !completed(event, error))
            return false;
        operation->start_ns = batch->profiled ? event_time(event, CL_PROFILING_COMMAND_START, origin) : NAN;
        operation->end_ns = batch->profiled ? event_time(event, CL_PROFILING_COMMAND_END, origin) : NAN;
    }
    return true;
}

static bool prepare(Session *session, QueueSet set, Batch *batch, Error *error) {
    for (size_t i = 0; i < batch->count; i++) {
        const Operation *operation = &batch->operations[i];
        batch->queues[operation->queue] = find_queue(session, set, operation->queue, error);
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

bool submit_batch(Session *session, QueueSet set, Operation *operations, size_t count, double *wall_ns,
                  Error *error) {
    Batch batch = {operations, count, .profiled = set == QUEUES_PROFILED && session->profiling};
    batch.events = must_allocate(calloc(count, sizeof *batch.events));
    bool ok = prepare(session, set, &batch, error);

    double start_ns = monotonic_ns();
    ok = ok && enqueue_all(&batch, error);
    cl_int status = finish_queues(&batch, false);
    *wall_ns = monotonic_ns() - start_ns;

    cl_int background_status = finish_queues(&batch, true);
    ok = ok && succeeded(status, "clWaitForEvents", error) &&
         succeeded(background_status, "clWaitForEvents", error) && read_events(&batch, error);
    for (size_t i = 0; i < count; i++)
        if (batch.events[i].handle)
            clReleaseEvent(batch.events[i].handle);
    free(batch.events);
    return ok;
}
