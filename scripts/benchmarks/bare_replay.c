/* Preloaded into `warpgauge kernel`. Whenever an output of BARE_KERNEL has been read back, it repeats the
 * launch in a bare loop, and adds the median event time in nanoseconds to BARE_LOG. That loop has the very
 * buffers of the sample before it, whose placement in memory changes a time by far more than the harness may.
 */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): it declares RTLD_NEXT.
#define CL_TARGET_OPENCL_VERSION 120

#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MIN_WARM_UPS = 5, WARM_UP_NS = 30000000, SAMPLES = 9, MAX_DIMENSIONS = 3 };

#define NEXT(function) (__extension__(__typeof__(function) *) dlsym(RTLD_NEXT, #function))

static struct {
    cl_kernel kernel;
    cl_uint dimensions;
    size_t global[MAX_DIMENSIONS], local[MAX_DIMENSIONS];
} last;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local, cl_uint waits,
                              const cl_event *after, cl_event *event) {
    char name[256] = "";
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name - 1, name, NULL);
    const char *wanted = getenv("BARE_KERNEL");
    last.kernel = wanted && strcmp(name, wanted) == 0 ? kernel : NULL;
    last.dimensions = dimensions;
    memcpy(last.global, global, dimensions * sizeof *global);
    memcpy(last.local, local, dimensions * sizeof *local);
    return NEXT(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, waits, after,
                                        event);
}

static cl_ulong time_launch(cl_command_queue queue) {
    cl_event event;
    cl_ulong start = 0, end = 0;
    if (NEXT(clEnqueueNDRangeKernel)(queue, last.kernel, last.dimensions, NULL, last.global, last.local, 0,
                                     NULL, &event) != CL_SUCCESS)
        abort();
    clFinish(queue);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    clReleaseEvent(event);
    return end - start;
}

static int by_time(const void *a, const void *b) {
    return (*(const cl_ulong *)a > *(const cl_ulong *)b) - (*(const cl_ulong *)a < *(const cl_ulong *)b);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t bytes, void *to, cl_uint waits, const cl_event *after, cl_event *event) {
    cl_int status =
        NEXT(clEnqueueReadBuffer)(queue, buffer, blocking, offset, bytes, to, waits, after, event);
    if (!last.kernel)
        return status;
    cl_ulong times[SAMPLES];
    for (cl_ulong launches = 0, busy_ns = 0; launches < MIN_WARM_UPS || busy_ns < WARM_UP_NS; launches++)
        busy_ns += time_launch(queue) + 1;
    for (size_t i = 0; i < SAMPLES; i++)
        times[i] = time_launch(queue);
    qsort(times, SAMPLES, sizeof *times, by_time);
    const char *path = getenv("BARE_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (!log)
        abort();
    fprintf(log, "%llu\n", (unsigned long long)times[SAMPLES / 2]);
    fclose(log);
    last.kernel = NULL;
    return status;
}
