/* A kernel, launched over and over with nothing in between: the reference for what the harness adds to a
 * timed launch. It prints the median event time in nanoseconds.
 *
 * Usage: bare_launch SOURCE_TEXT OPTIONS KERNEL GLOBAL LOCAL ARGUMENT...
 * Sizes are written as 64 or 32x8. An argument is buffer:BYTES, which holds floats, local:BYTES, int:N or
 * float:X. */
#define CL_TARGET_OPENCL_VERSION 120

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SOURCE = 1, OPTIONS, KERNEL, GLOBAL, LOCAL, ARGUMENTS };
enum { WARM_UPS = 50, SAMPLES = 101, MAX_DIMENSIONS = 3 };

typedef struct {
    cl_uint dimensions;
    size_t sizes[MAX_DIMENSIONS];
} Range;

static void require(cl_int status, const char *what) {
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "bare_launch: %s gave OpenCL error %d\n", what, status);
    exit(1);
}

static cl_kernel build(cl_context context, cl_device_id device, char **words) {
    cl_int status;
    const char *source = words[SOURCE];
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    require(status, "reading the source");
    require(clBuildProgram(program, 1, &device, words[OPTIONS], NULL, NULL), "building");
    cl_kernel kernel = clCreateKernel(program, words[KERNEL], &status);
    require(status, "finding the kernel");
    return kernel;
}

static Range read_range(char *text) {
    Range range = {0};
    for (char *size = strtok(text, "x"); size && range.dimensions < MAX_DIMENSIONS; size = strtok(NULL, "x"))
        range.sizes[range.dimensions++] = strtoul(size, NULL, 10);
    return range;
}

/* Pages that were never written would all share one frame. */
static cl_mem filled_buffer(cl_context context, size_t bytes) {
    float *values = malloc(bytes);
    require(values ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "allocating");
    for (size_t i = 0; i < bytes / sizeof *values; i++)
        values[i] = (float)(i % 1009) / 1009;
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes, values, &status);
    require(status, "allocating");
    free(values);
    return buffer;
}

static cl_int set_argument(cl_context context, cl_kernel kernel, cl_uint index, const char *word) {
    double value = strtod(word + strcspn(word, ":") + 1, NULL);
    if (strncmp(word, "buffer:", strlen("buffer:")) == 0)
        return clSetKernelArg(kernel, index, sizeof(cl_mem),
                              &(cl_mem){filled_buffer(context, (size_t)value)});
    if (strncmp(word, "local:", strlen("local:")) == 0)
        return clSetKernelArg(kernel, index, (size_t)value, NULL);
    if (strncmp(word, "int:", strlen("int:")) == 0)
        return clSetKernelArg(kernel, index, sizeof(cl_int), &(cl_int){(cl_int)value});
    return clSetKernelArg(kernel, index, sizeof(float), &(float){(float)value});
}

static cl_ulong time_launch(cl_command_queue queue, cl_kernel kernel, Range global, Range local) {
    cl_event event;
    cl_ulong start, end;
    require(clEnqueueNDRangeKernel(queue, kernel, global.dimensions, NULL, global.sizes, local.sizes, 0, NULL,
                                   &event),
            "launching");
    require(clFinish(queue), "waiting");
    require(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL), "timing");
    require(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL), "timing");
    clReleaseEvent(event);
    return end - start;
}

static int compare_times(const void *a, const void *b) {
    return (*(const cl_ulong *)a > *(const cl_ulong *)b) - (*(const cl_ulong *)a < *(const cl_ulong *)b);
}

int main(int count, char **words) {
    if (count <= ARGUMENTS) {
        fputs("usage: bare_launch SOURCE_TEXT OPTIONS KERNEL GLOBAL LOCAL ARGUMENT...\n", stderr);
        return 2;
    }
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    require(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    require(status, "making a context");
    cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status);
    require(status, "making a queue");

    Range global = read_range(words[GLOBAL]), local = read_range(words[LOCAL]);
    cl_kernel kernel = build(context, device, words);
    for (int i = ARGUMENTS; i < count; i++)
        require(set_argument(context, kernel, (cl_uint)(i - ARGUMENTS), words[i]), "setting an argument");
    cl_ulong times[WARM_UPS + SAMPLES], *samples = times + WARM_UPS;
    for (size_t i = 0; i < WARM_UPS + SAMPLES; i++)
        times[i] = time_launch(queue, kernel, global, local);
    qsort(samples, SAMPLES, sizeof *samples, compare_times);
    printf("%llu\n", (unsigned long long)samples[SAMPLES / 2]);
    return 0;
}
