/* A kernel of the compute probe, launched over and over with nothing in between: the reference for what the
 * harness adds to a timed launch. It prints the median event time in nanoseconds.
 *
 * Usage: bare_launch SOURCE_TEXT OPTIONS KERNEL GROUPS GROUP_SIZE ITERATIONS */
#define CL_TARGET_OPENCL_VERSION 120

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { SOURCE = 1, OPTIONS, KERNEL, GROUPS, GROUP_SIZE, ITERATIONS, WORDS };
enum { WARM_UPS = 50, SAMPLES = 101, FIRST_OPERAND = 2, OPERANDS = 3 };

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

static void set_arguments(cl_context context, cl_kernel kernel, size_t work_items, cl_uint iterations) {
    cl_int status;
    cl_mem out = clCreateBuffer(context, CL_MEM_READ_WRITE, work_items * sizeof(cl_uint), NULL, &status);
    require(status, "allocating");
    require(clSetKernelArg(kernel, 0, sizeof(cl_mem), &out), "setting the output");
    require(clSetKernelArg(kernel, 1, sizeof iterations, &iterations), "setting the iterations");
    for (cl_uint i = 0; i < OPERANDS; i++)
        require(clSetKernelArg(kernel, FIRST_OPERAND + i, sizeof(float), &(float){1}), "setting an operand");
}

static cl_ulong time_launch(cl_command_queue queue, cl_kernel kernel, size_t work_items, size_t group_size) {
    cl_event event;
    cl_ulong start, end;
    require(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &work_items, &group_size, 0, NULL, &event),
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
    if (count != WORDS) {
        fputs("usage: bare_launch SOURCE_TEXT OPTIONS KERNEL GROUPS GROUP_SIZE ITERATIONS\n", stderr);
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

    size_t group_size = strtoul(words[GROUP_SIZE], NULL, 10),
           work_items = strtoul(words[GROUPS], NULL, 10) * group_size;
    cl_kernel kernel = build(context, device, words);
    set_arguments(context, kernel, work_items, (cl_uint)strtoul(words[ITERATIONS], NULL, 10));
    cl_ulong times[WARM_UPS + SAMPLES], *samples = times + WARM_UPS;
    for (size_t i = 0; i < WARM_UPS + SAMPLES; i++)
        times[i] = time_launch(queue, kernel, work_items, group_size);
    qsort(samples, SAMPLES, sizeof *samples, compare_times);
    printf("%llu\n", (unsigned long long)samples[SAMPLES / 2]);
    return 0;
}
