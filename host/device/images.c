/* Read-only images. Some drivers accept a size or a format that they then mishandle, so both are checked
 * first. If a query fails, the image is tried anyway. */
#include "host/device/opencl.h"

enum { MAX_FORMATS = 512 };

static const cl_image_format formats[] = {
    [TEXEL_UINT] = {CL_R, CL_UNSIGNED_INT32}, [TEXEL_UINT4] = {CL_RGBA, CL_UNSIGNED_INT32},
    [TEXEL_FLOAT] = {CL_R, CL_FLOAT},         [TEXEL_FLOAT4] = {CL_RGBA, CL_FLOAT},
    [TEXEL_BYTE] = {CL_R, CL_UNORM_INT8},     [TEXEL_BYTE4] = {CL_RGBA, CL_UNORM_INT8},
};

static bool side_fits(const Session *session, size_t texels, cl_device_info query, Error *error) {
    double max = query_number(session->device, query);
    return !((double)texels > max) ||
           set_error(error, "it needs a side of %zu texels, and the device allows %.0f", texels, max);
}

static bool size_fits(const Session *session, ImageShape shape, Error *error) {
    if (!shape.depth)
        return side_fits(session, shape.width, CL_DEVICE_IMAGE2D_MAX_WIDTH, error) &&
               side_fits(session, shape.height, CL_DEVICE_IMAGE2D_MAX_HEIGHT, error);
    return side_fits(session, shape.width, CL_DEVICE_IMAGE3D_MAX_WIDTH, error) &&
           side_fits(session, shape.height, CL_DEVICE_IMAGE3D_MAX_HEIGHT, error) &&
           side_fits(session, shape.depth, CL_DEVICE_IMAGE3D_MAX_DEPTH, error);
}

static bool format_exists(const Session *session, ImageShape shape, Error *error) {
    cl_image_format known[MAX_FORMATS];
    cl_uint count = 0;
    if (clGetSupportedImageFormats(session->context, CL_MEM_READ_ONLY,
                                   shape.depth ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D, MAX_FORMATS,
                                   known, &count) != CL_SUCCESS ||
        count == 0 || count > MAX_FORMATS)
        return true;
    const cl_image_format *wanted = &formats[shape.format];
    for (cl_uint i = 0; i < count; i++)
        if (known[i].image_channel_order == wanted->image_channel_order &&
            known[i].image_channel_data_type == wanted->image_channel_data_type)
            return true;
    return set_error(error, "the device lacks its format");
}

Memory *create_image(Session *session, const void *texels, ImageShape shape, Error *error) {
    if (!size_fits(session, shape, error) || !format_exists(session, shape, error))
        return NULL;
    cl_mem_flags flags = CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR;
    const cl_image_format *format = &formats[shape.format];
    cl_int status = CL_SUCCESS;
    cl_mem handle = shape.depth ? clCreateImage3D(session->context, flags, format, shape.width, shape.height,
                                                  shape.depth, 0, 0, (void *)texels, &status)
                                : clCreateImage2D(session->context, flags, format, shape.width, shape.height,
                                                  0, (void *)texels, &status);
    return succeeded(status, shape.depth ? "clCreateImage3D" : "clCreateImage2D", error)
               ? adopt_memory(session, handle)
               : NULL;
}
