/* The stage that checks buffers and images against the GPU's sizes, alignments and formats. These
 * limits apply to SYCL and OpenMP too. */
#include "guest/layer/images.h"
#include "guest/layer/limits/gpu.h"
#include "guest/layer/stages.h"
#include "guest/layer/text.h"

#include <stdio.h>
#include <stdlib.h>

static struct api next;

static cl_int admit(struct subject call, struct demand demand, cl_int status)
{
    return gpu_admit(CLIENT_OPENCL, call, demand, status);
}

/* `more` is the part of `size` that objects_memory_in_use() does not count yet. */
static cl_int allows_size(struct subject call, uint64_t size, uint64_t more)
{
    cl_int status =
        admit(call, (struct demand){DEVICE_MAX_MEM_ALLOC_SIZE, size, "the size", KIND_MEMORY_SIZE},
              CL_INVALID_BUFFER_SIZE);
    const struct demand total = {DEVICE_GLOBAL_MEM_SIZE, objects_memory_in_use() + more,
                                 "the memory in use", KIND_MEMORY_SIZE};
    return status ? status : admit(call, total, CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

static cl_mem CL_API_CALL create_buffer(cl_context context, cl_mem_flags flags, size_t size,
                                        void *host_ptr, cl_int *errcode_ret)
{
    return fails(errcode_ret, allows_size(CALL(clCreateBuffer), size, size))
               ? NULL
               : next.core.clCreateBuffer(context, flags, size, host_ptr, errcode_ret);
}

static cl_mem CL_API_CALL create_buffer_with(cl_context context,
                                             const cl_mem_properties *properties,
                                             cl_mem_flags flags, size_t size, void *host_ptr,
                                             cl_int *errcode_ret)
{
    return fails(errcode_ret, allows_size(CALL(clCreateBuffer), size, size))
               ? NULL
               : next.core.clCreateBufferWithProperties(context, properties, flags, size, host_ptr,
                                                        errcode_ret);
}

static cl_mem CL_API_CALL create_buffer_by_name(cl_context context,
                                                const cl_mem_properties *properties,
                                                cl_mem_flags flags, size_t size, void *host_ptr,
                                                cl_int *errcode_ret)
{
    return fails(errcode_ret, allows_size(CALL(clCreateBuffer), size, size))
               ? NULL
               : next.named.clCreateBufferWithPropertiesINTEL(context, properties, flags, size,
                                                              host_ptr, errcode_ret);
}

static void *CL_API_CALL device_alloc(cl_context context, cl_device_id device,
                                      const cl_mem_properties *properties, size_t size,
                                      cl_uint alignment, cl_int *errcode_ret)
{
    return fails(errcode_ret, allows_size(CALL(clDeviceMemAllocINTEL), size, size))
               ? NULL
               : next.named.clDeviceMemAllocINTEL(context, device, properties, size, alignment,
                                                  errcode_ret);
}

static void *CL_API_CALL svm_alloc(cl_context context, cl_svm_mem_flags flags, size_t size,
                                   cl_uint alignment)
{
    return allows_size(CALL(clSVMAlloc), size, size)
               ? NULL
               : next.core.clSVMAlloc(context, flags, size, alignment);
}

static cl_int allows_offset(size_t offset)
{
    static const char FORMAT[] =
        "the offset is %zu, and CL_DEVICE_MEM_BASE_ADDR_ALIGN is %zu bytes";
    const enum property_index index = DEVICE_MEM_BASE_ADDR_ALIGN;
    size_t reported = settings.reported.numbers[index] / 8,
           allowed = gpu_allows(CLIENT_OPENCL, index) / 8;
    if (!reported || offset % reported == 0)
        return CL_SUCCESS;
    if (offset % allowed)
        return gpu_refuse(CL_MISALIGNED_SUB_BUFFER_OFFSET, KIND_ALIGNMENT, CALL(clCreateSubBuffer),
                          FORMAT, offset, reported);
    gpu_warn(KIND_ALIGNMENT, CALL(clCreateSubBuffer), FORMAT, offset, reported);
    return CL_SUCCESS;
}

static cl_mem CL_API_CALL create_sub_buffer(cl_mem buffer, cl_mem_flags flags,
                                            cl_buffer_create_type type, const void *info,
                                            cl_int *errcode_ret)
{
    const cl_buffer_region *region = type == CL_BUFFER_CREATE_TYPE_REGION ? info : NULL;
    cl_mem mem = next.core.clCreateSubBuffer(buffer, flags, type, info, errcode_ret);
    if (!mem || !region || !fails(errcode_ret, allows_offset(region->origin)))
        return mem;
    next.core.clReleaseMemObject(mem);
    return NULL;
}

static bool is_among(const char *list, const cl_image_format *format)
{
    char word[LONGEST_WORD];
    snprintf(word, sizeof word, "%x:%x", format->image_channel_order,
             format->image_channel_data_type);
    return text_has_word(list, word);
}

static bool lists_format(const cl_image_format *format, cl_mem_flags flags, cl_mem_object_type type)
{
    cl_channel_order order = format->image_channel_order;
    if (settings.image_formats)
        return is_among(settings.image_formats, format) ||
               ((flags & CL_MEM_READ_ONLY) && type != CL_MEM_OBJECT_IMAGE1D_BUFFER &&
                is_among(settings.read_only_formats, format));
    if (order == CL_DEPTH)
        return settings.version / 100 == 2 ||
               gpu_has_extension(CLIENT_OPENCL, "cl_khr_depth_images");
    return order < CL_sRGB || order > CL_sBGRA || settings.version >= 200;
}

static cl_int CL_API_CALL get_image_formats(cl_context context, cl_mem_flags flags,
                                            cl_mem_object_type type, cl_uint num_entries,
                                            cl_image_format *formats, cl_uint *num_formats)
{
    cl_uint count = 0, kept = 0;
    if (formats && !num_entries)
        return CL_INVALID_VALUE;
    cl_int status = next.core.clGetSupportedImageFormats(context, flags, type, 0, NULL, &count);
    if (status)
        return status;
    bool writes_3d =
        type == CL_MEM_OBJECT_IMAGE3D && (flags & (CL_MEM_WRITE_ONLY | CL_MEM_READ_WRITE));
    if (!gpu_reports(CLIENT_OPENCL, DEVICE_IMAGE_SUPPORT) ||
        ((flags & CL_MEM_KERNEL_READ_AND_WRITE) &&
         !gpu_reports(CLIENT_OPENCL, DEVICE_MAX_READ_WRITE_IMAGE_ARGS)) ||
        (writes_3d && settings.version >= 300 &&
         !gpu_has_extension(CLIENT_OPENCL, "cl_khr_3d_image_writes")))
        count = 0;
    cl_image_format *all = zeroed(count * sizeof *all);
    if (count)
        next.core.clGetSupportedImageFormats(context, flags, type, count, all, NULL);
    for (cl_uint i = 0; i < count; i++) {
        if (!lists_format(&all[i], flags, type))
            continue;
        if (formats && kept < num_entries)
            formats[kept] = all[i];
        kept++;
    }
    free(all);
    if (num_formats)
        *num_formats = kept;
    return CL_SUCCESS;
}

static cl_int allows_shape(const cl_image_desc *desc)
{
    const struct subject call = CALL(clCreateImage);
    cl_mem_object_type type = desc->image_type;
    bool is_deep = type == CL_MEM_OBJECT_IMAGE3D,
         is_line_array = type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    size_t extent[3];
    image_extent(desc, extent);
    const struct demand demands[] = {
        {is_deep                                ? DEVICE_IMAGE3D_MAX_WIDTH
         : type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? DEVICE_IMAGE_MAX_BUFFER_SIZE
                                                : DEVICE_IMAGE2D_MAX_WIDTH,
         extent[0], "the width", KIND_IMAGE},
        {is_deep         ? DEVICE_IMAGE3D_MAX_HEIGHT
         : is_line_array ? DEVICE_IMAGE_MAX_ARRAY_SIZE
                         : DEVICE_IMAGE2D_MAX_HEIGHT,
         extent[1], is_line_array ? "the number of layers" : "the height", KIND_IMAGE},
        {is_deep ? DEVICE_IMAGE3D_MAX_DEPTH : DEVICE_IMAGE_MAX_ARRAY_SIZE, extent[2],
         is_deep ? "the depth" : "the number of layers", KIND_IMAGE},
    };
    cl_int status = gpu_need(gpu_reports(CLIENT_OPENCL, DEVICE_IMAGE_SUPPORT), CL_INVALID_OPERATION,
                             call, "images");
    if (!status && type == CL_MEM_OBJECT_IMAGE2D && desc->buffer && settings.version / 100 != 2)
        status = gpu_need(gpu_has_extension(CLIENT_OPENCL, "cl_khr_image2d_from_buffer"),
                          CL_INVALID_OPERATION, call, "cl_khr_image2d_from_buffer");
    for (size_t i = 0; !status && i < COUNT(demands); i++)
        status = admit(call, demands[i], CL_INVALID_IMAGE_SIZE);
    return status;
}

static cl_int allows_format(const cl_image_format *format, cl_mem_flags flags,
                            cl_mem_object_type shape)
{
    static const char FORMAT[] = "that GPU lists no format with channel order 0x%x and data type "
                                 "0x%x for this access";
    cl_uint order = format->image_channel_order, type = format->image_channel_data_type;
    if (lists_format(format, flags, shape))
        return CL_SUCCESS;
    if (!is_among(settings.read_only_formats, format) &&
        !is_among(settings.unlisted_formats, format))
        return gpu_refuse(CL_IMAGE_FORMAT_NOT_SUPPORTED, KIND_IMAGE, CALL(clCreateImage), FORMAT,
                          order, type);
    gpu_warn(KIND_IMAGE, CALL(clCreateImage), FORMAT, order, type);
    return CL_SUCCESS;
}

/* These checks come after the runtime has created the image, since they need a valid image and its
 * pixel size. */
static cl_int allows_image(const struct memory_state *image, cl_mem_flags flags,
                           const cl_image_format *format, const cl_image_desc *desc)
{
    const struct subject call = CALL(clCreateImage);
    size_t alignment = settings.reported.numbers[DEVICE_IMAGE_PITCH_ALIGNMENT],
           row = desc->image_row_pitch && image->element ? desc->image_row_pitch / image->element
                                                         : desc->image_width;
    cl_int status = allows_format(format, flags, image->type);
    if (status)
        return status;
    if (image->type == CL_MEM_OBJECT_IMAGE2D && desc->buffer && alignment && row % alignment)
        return gpu_refuse(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, KIND_ALIGNMENT, call,
                          "a row has %zu pixels, and CL_DEVICE_IMAGE_PITCH_ALIGNMENT is %zu", row,
                          alignment);
    return allows_size(call, image->charge, 0) ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_SUCCESS;
}

static cl_mem CL_API_CALL create_image_with(cl_context context, const cl_mem_properties *properties,
                                            cl_mem_flags flags, const cl_image_format *format,
                                            const cl_image_desc *desc, void *host_ptr,
                                            cl_int *errcode_ret)
{
    if (desc && fails(errcode_ret, allows_shape(desc)))
        return NULL;
    cl_mem mem = properties
                     ? next.core.clCreateImageWithProperties(context, properties, flags, format,
                                                             desc, host_ptr, errcode_ret)
                     : next.core.clCreateImage(context, flags, format, desc, host_ptr, errcode_ret);
    const struct object *image = desc && format ? objects_find(mem, OBJECT_MEMORY) : NULL;
    if (!image || !fails(errcode_ret, allows_image(&image->memory, flags, format, desc)))
        return mem;
    next.core.clReleaseMemObject(mem);
    return NULL;
}

static cl_mem CL_API_CALL create_image(cl_context context, cl_mem_flags flags,
                                       const cl_image_format *format, const cl_image_desc *desc,
                                       void *host_ptr, cl_int *errcode_ret)
{
    return create_image_with(context, NULL, flags, format, desc, host_ptr, errcode_ret);
}

/* Turns OpenCL 1.1's calls into clCreateImage, which is all that the stages below see. The old
 * calls have their own error code for a bad size. */
static cl_mem create_old_image(cl_context context, cl_mem_flags flags,
                               const cl_image_format *format, const cl_image_desc *desc,
                               void *host_ptr, cl_int *errcode_ret)
{
    cl_mem mem = create_image(context, flags, format, desc, host_ptr, errcode_ret);
    if (errcode_ret && *errcode_ret == CL_INVALID_IMAGE_DESCRIPTOR)
        *errcode_ret = CL_INVALID_IMAGE_SIZE;
    return mem;
}

static cl_mem CL_API_CALL create_image_2d(cl_context context, cl_mem_flags flags,
                                          const cl_image_format *format, size_t width,
                                          size_t height, size_t row_pitch, void *host_ptr,
                                          cl_int *errcode_ret)
{
    const cl_image_desc desc = {CL_MEM_OBJECT_IMAGE2D, width, height, .image_row_pitch = row_pitch};
    return create_old_image(context, flags, format, &desc, host_ptr, errcode_ret);
}

static cl_mem CL_API_CALL create_image_3d(cl_context context, cl_mem_flags flags,
                                          const cl_image_format *format, size_t width,
                                          size_t height, size_t depth, size_t row_pitch,
                                          size_t slice_pitch, void *host_ptr, cl_int *errcode_ret)
{
    const cl_image_desc desc = {
        CL_MEM_OBJECT_IMAGE3D,           width, height, depth, .image_row_pitch = row_pitch,
        .image_slice_pitch = slice_pitch};
    return create_old_image(context, flags, format, &desc, host_ptr, errcode_ret);
}

void sizes_attach(struct api *api)
{
    next = *api;
    REPLACE(api->core.clCreateBuffer, create_buffer);
    REPLACE(api->core.clCreateBufferWithProperties, create_buffer_with);
    REPLACE(api->named.clCreateBufferWithPropertiesINTEL, create_buffer_by_name);
    REPLACE(api->named.clDeviceMemAllocINTEL, device_alloc);
    REPLACE(api->core.clSVMAlloc, svm_alloc);
    REPLACE(api->core.clCreateSubBuffer, create_sub_buffer);
    REPLACE(api->core.clGetSupportedImageFormats, get_image_formats);
    REPLACE(api->core.clCreateImage, create_image);
    REPLACE(api->core.clCreateImageWithProperties, create_image_with);
    REPLACE(api->core.clCreateImage2D, create_image_2d);
    REPLACE(api->core.clCreateImage3D, create_image_3d);
}
