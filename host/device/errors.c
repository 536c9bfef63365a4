#include "host/device/opencl.h"

/* OpenCL's error codes are small negative numbers. */
#define NAMED(code) [-(code)] = #code

static const char *const names[] = {
    NAMED(CL_DEVICE_NOT_FOUND),
    NAMED(CL_DEVICE_NOT_AVAILABLE),
    NAMED(CL_COMPILER_NOT_AVAILABLE),
    NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    NAMED(CL_OUT_OF_RESOURCES),
    NAMED(CL_OUT_OF_HOST_MEMORY),
    NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
    NAMED(CL_BUILD_PROGRAM_FAILURE),
    NAMED(CL_MAP_FAILURE),
    NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    NAMED(CL_INVALID_VALUE),
    NAMED(CL_INVALID_PLATFORM),
    NAMED(CL_INVALID_DEVICE),
    NAMED(CL_INVALID_CONTEXT),
    NAMED(CL_INVALID_QUEUE_PROPERTIES),
    NAMED(CL_INVALID_COMMAND_QUEUE),
    NAMED(CL_INVALID_MEM_OBJECT),
    NAMED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
    NAMED(CL_INVALID_IMAGE_SIZE),
    NAMED(CL_INVALID_BUILD_OPTIONS),
    NAMED(CL_INVALID_KERNEL_NAME),
    NAMED(CL_INVALID_ARG_INDEX),
    NAMED(CL_INVALID_ARG_VALUE),
    NAMED(CL_INVALID_ARG_SIZE),
    NAMED(CL_INVALID_KERNEL_ARGS),
    NAMED(CL_INVALID_WORK_GROUP_SIZE),
    NAMED(CL_INVALID_WORK_ITEM_SIZE),
    NAMED(CL_INVALID_OPERATION),
    NAMED(CL_INVALID_BUFFER_SIZE),
    NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
};

bool succeeded_as(Session *session, ErrorKind kind, cl_int status, const char *call) {
    if (status == CL_SUCCESS)
        return true;
    if (status < 0 && status > -(cl_int)COUNT_OF(names) && names[-status])
        return set_typed_error(session->error, kind, status, "%s failed with %s (%d)", call, names[-status],
                               status);
    return set_typed_error(session->error, kind, status, "%s failed with error %d", call, status);
}

bool driver_refused_memory(const Error *error) {
    return error->kind == ERROR_ALLOCATION || error->status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
           error->status == CL_INVALID_BUFFER_SIZE || error->status == CL_OUT_OF_HOST_MEMORY;
}

bool driver_refused_new_buffer(const Error *error) {
    return error->kind != ERROR_BUILD &&
           (driver_refused_memory(error) || error->status == CL_OUT_OF_RESOURCES);
}

bool driver_refused_local_sizes(const Error *error) {
    return error->status == CL_INVALID_WORK_GROUP_SIZE || error->status == CL_INVALID_WORK_ITEM_SIZE;
}

bool driver_refused_group_size(const Error *error) {
    return driver_refused_local_sizes(error) || error->status == CL_OUT_OF_RESOURCES;
}

bool driver_lacks_kernel(const Error *error) {
    return error->status == CL_INVALID_KERNEL_NAME;
}
