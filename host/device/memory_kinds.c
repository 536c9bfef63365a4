/* Allocates each MemoryKind. */
#include "host/device/opencl.h"

#include <stdlib.h>
#include <string.h>

/* Drivers copy up to twelve times slower from memory that is not aligned. */
enum { PAGE_BYTES = 4096 };

/* NVIDIA's driver moves an ordinary host-allocated buffer to the device before a kernel reads it. Only its
 * own call makes one that stays in host memory. This returns NULL if that call is missing or fails. */
static cl_mem create_in_host_memory(Session *session, size_t bytes) {
    const cl_bitfield location_host = 1;
    cl_mem(CL_API_CALL * create)(cl_context, cl_mem_flags, cl_bitfield, size_t, void *, cl_int *);
    void *address = has_extension(session, "cl_nv_create_buffer")
                        ? clGetExtensionFunctionAddress("clCreateBufferNV")
                        : NULL;
    if (!address)
        return NULL;
    memcpy(&create, &address, sizeof create);
    cl_int status = CL_SUCCESS;
    cl_mem handle = create(session->context, CL_MEM_READ_WRITE, location_host, bytes, NULL, &status);
    return status == CL_SUCCESS ? handle : NULL;
}

static bool create_buffer(Session *session, MemoryKind kind, size_t bytes, Memory *memory, Error *error) {
    bool paired = kind == PAIR_NEAR || kind == PAIR_FAR;
    if (paired && !open_pair_context(session, error))
        return false;
    memory->handle = kind == HOST_VISIBLE ? create_in_host_memory(session, bytes) : NULL;
    if (memory->handle)
        return true;
    cl_int status = CL_SUCCESS;
    cl_mem_flags flags = kind == PINNED || kind == HOST_VISIBLE ? CL_MEM_ALLOC_HOST_PTR : 0;
    memory->handle = clCreateBuffer(paired ? session->pair_context : session->context,
                                    CL_MEM_READ_WRITE | flags, bytes, NULL, &status);
    return succeeded_as(ERROR_ALLOCATION, status, "clCreateBuffer", error);
}

/* OpenCL has no call that pins memory, but drivers pin a host-allocated buffer, which then stays mapped. */
static bool map_permanently(Session *session, Memory *memory, size_t bytes, Error *error) {
    cl_int status = CL_SUCCESS;
    memory->host = clEnqueueMapBuffer(session->queue, memory->handle, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                      bytes, 0, NULL, NULL, &status);
    return mapped(memory->host, status, error);
}

bool mapped(const void *host, cl_int status, Error *error) {
    return succeeded(status, "clEnqueueMapBuffer", error) &&
           (host || set_error(error, "clEnqueueMapBuffer gave no pointer"));
}

Memory *adopt_memory(Session *session, cl_mem handle) {
    Memory *memory = LIST_ADD(session->arena, session->memories, ARENA_NEW(session->arena, Memory));
    memory->handle = handle;
    return memory;
}

Memory *allocate_memory(Session *session, MemoryKind kind, size_t bytes, void **host, Error *error) {
    Memory *memory = adopt_memory(session, NULL);
    bool ok;
    if (kind == PAGEABLE) {
        memory->host = aligned_alloc(PAGE_BYTES, (bytes + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES);
        ok = memory->host || set_error(error, "the host is out of memory");
    } else {
        ok = create_buffer(session, kind, bytes, memory, error) &&
             (kind != PINNED || map_permanently(session, memory, bytes, error));
    }
    if (!ok)
        release_memory(session, memory);
    *host = memory->host;
    return ok ? memory : NULL;
}

void release_memory(Session *session, Memory *memory) {
    if (!memory->handle) {
        free(memory->host);
    } else {
        if (memory->host && clEnqueueUnmapMemObject(session->queue, memory->handle, memory->host, 0, NULL,
                                                    NULL) == CL_SUCCESS)
            clFinish(session->queue);
        clReleaseMemObject(memory->handle);
    }
    *memory = (Memory){0};
}
