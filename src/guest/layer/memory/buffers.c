/* The stage that gives buffers and images memory of their own, apart from the host's. The runtime
 * never computes in the program's memory, even with CL_MEM_USE_HOST_PTR. Queries still show the
 * flags and the pointer that the program gave. */
#include "guest/layer/commands.h"
#include "guest/layer/images.h"
#include "guest/layer/objects.h"
#include "guest/layer/stages.h"
#include "guest/layer/text.h"

#include <stdatomic.h>

#define HOST_ACCESS (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)

static struct api next;
static atomic_bool has_svm;

/* Only plain OpenCL contexts get separate memory. SYCL copies a buffer back to the host only if it
 * knows that the device needs the copy. */
static bool separates(cl_context context)
{
    const struct object *object = objects_find(context, OBJECT_CONTEXT);
    return object && object->client == CLIENT_OPENCL;
}

/* The flags to give the runtime. CL_MEM_HOST_WRITE_ONLY is dropped, since even a map for writing
 * starts with a read. Flags that contradict each other stay, for the runtime to refuse. */
static cl_mem_flags runtime_flags(cl_mem_flags flags, const void *host_ptr)
{
    if ((flags & HOST_POINTER) == CL_MEM_USE_HOST_PTR && host_ptr)
        flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
    return (flags & HOST_ACCESS) == CL_MEM_HOST_WRITE_ONLY ? flags ^ CL_MEM_HOST_WRITE_ONLY : flags;
}

/* Marks the object as separate, and notes the flags and the pointer that the program gave. Returns
 * its state, or NULL if there is no such object. */
static struct memory_state *separate(cl_mem mem, cl_mem_flags flags, void *host_ptr)
{
    struct object *object = objects_find(mem, OBJECT_MEMORY);
    if (!object)
        return NULL;
    struct memory_state *memory = &object->memory;
    const struct memory_state *whole =
        object->parent && object->parent->kind == OBJECT_MEMORY ? &object->parent->memory : NULL;
    memory->is_separate = true;
    memory->host_access = flags & HOST_ACCESS ? flags & HOST_ACCESS
                          : whole             ? whole->host_access
                                              : 0;
    memory->host = flags & CL_MEM_USE_HOST_PTR ? host_ptr
                   : whole && whole->host      ? whole->host + memory->offset
                                               : NULL;
    return memory;
}

static const struct memory_state *separate_state(cl_mem mem)
{
    const struct object *object = objects_find(mem, OBJECT_MEMORY);
    return object && object->memory.is_separate ? &object->memory : NULL;
}

static cl_int allows_part(const struct memory_state *whole, cl_mem_flags flags)
{
    cl_mem_flags access = flags & HOST_ACCESS;
    bool is_wider = access && access != CL_MEM_HOST_NO_ACCESS && whole->host_access &&
                    access != whole->host_access;
    return is_wider ? CL_INVALID_VALUE : CL_SUCCESS;
}

static cl_mem make_buffer(cl_context context, const cl_mem_properties *properties,
                          cl_mem_flags flags, size_t size, void *host_ptr, cl_int *errcode_ret)
{
    return properties ? next.core.clCreateBufferWithProperties(context, properties, flags, size,
                                                               host_ptr, errcode_ret)
                      : next.core.clCreateBuffer(context, flags, size, host_ptr, errcode_ret);
}

static cl_mem CL_API_CALL create_buffer_with(cl_context context,
                                             const cl_mem_properties *properties,
                                             cl_mem_flags flags, size_t size, void *host_ptr,
                                             cl_int *errcode_ret)
{
    if (!separates(context))
        return make_buffer(context, properties, flags, size, host_ptr, errcode_ret);
    /* A buffer on shared virtual memory must really use that memory. */
    if ((flags & CL_MEM_USE_HOST_PTR) && has_svm) {
        cl_bool is_svm = CL_FALSE;
        cl_mem trial = make_buffer(context, properties, flags, size, host_ptr, errcode_ret);
        if (trial)
            next.core.clGetMemObjectInfo(trial, CL_MEM_USES_SVM_POINTER, sizeof is_svm, &is_svm,
                                         NULL);
        if (!trial || is_svm)
            return trial;
        next.core.clReleaseMemObject(trial);
    }
    cl_mem mem = make_buffer(context, properties, runtime_flags(flags, host_ptr), size, host_ptr,
                             errcode_ret);
    separate(mem, flags, host_ptr);
    return mem;
}

static cl_mem CL_API_CALL create_buffer(cl_context context, cl_mem_flags flags, size_t size,
                                        void *host_ptr, cl_int *errcode_ret)
{
    return create_buffer_with(context, NULL, flags, size, host_ptr, errcode_ret);
}

static cl_mem CL_API_CALL create_sub_buffer(cl_mem buffer, cl_mem_flags flags,
                                            cl_buffer_create_type type, const void *info,
                                            cl_int *errcode_ret)
{
    const struct memory_state *whole = separate_state(buffer);
    if (!whole)
        return next.core.clCreateSubBuffer(buffer, flags, type, info, errcode_ret);
    if (fails(errcode_ret, allows_part(whole, flags)))
        return NULL;
    cl_mem mem =
        next.core.clCreateSubBuffer(buffer, runtime_flags(flags, NULL), type, info, errcode_ret);
    separate(mem, flags, NULL);
    return mem;
}

static cl_mem CL_API_CALL create_image_with(cl_context context, const cl_mem_properties *properties,
                                            cl_mem_flags flags, const cl_image_format *format,
                                            const cl_image_desc *desc, void *host_ptr,
                                            cl_int *errcode_ret)
{
    const struct memory_state *whole = desc && desc->buffer ? separate_state(desc->buffer) : NULL;
    bool is_ours = desc && (desc->buffer ? whole != NULL : separates(context));
    if (whole && fails(errcode_ret, allows_part(whole, flags)))
        return NULL;
    cl_mem_flags given = is_ours ? runtime_flags(flags, whole ? NULL : host_ptr) : flags;
    cl_mem mem = properties
                     ? next.core.clCreateImageWithProperties(context, properties, given, format,
                                                             desc, host_ptr, errcode_ret)
                     : next.core.clCreateImage(context, given, format, desc, host_ptr, errcode_ret);
    struct memory_state *image = is_ours ? separate(mem, flags, host_ptr) : NULL;
    if (!image || !image->host)
        return mem;
    size_t rows = image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : image->extent[1];
    image->row_pitch = desc->image_row_pitch       ? desc->image_row_pitch
                       : whole && whole->row_pitch ? whole->row_pitch
                                                   : image->extent[0] * image->element;
    if (image_has_slices(image->type))
        image->slice_pitch =
            desc->image_slice_pitch ? desc->image_slice_pitch : image->row_pitch * rows;
    return mem;
}

static cl_mem CL_API_CALL create_image(cl_context context, cl_mem_flags flags,
                                       const cl_image_format *format, const cl_image_desc *desc,
                                       void *host_ptr, cl_int *errcode_ret)
{
    return create_image_with(context, NULL, flags, format, desc, host_ptr, errcode_ret);
}

static cl_int CL_API_CALL get_memory_info(cl_mem mem, cl_mem_info name, QUERY_PARAMETERS)
{
    const struct memory_state *memory = separate_state(mem);
    cl_mem_flags flags = 0;
    if (memory && name == CL_MEM_HOST_PTR)
        return ANSWER(void *, memory->host);
    if (!memory || name != CL_MEM_FLAGS ||
        next.core.clGetMemObjectInfo(mem, name, sizeof flags, &flags, NULL) != CL_SUCCESS)
        return next.core.clGetMemObjectInfo(mem, name, QUERY);
    /* Runtimes differ in whether a sub-buffer shows the flags that it inherits. */
    if (memory->host && (flags & CL_MEM_COPY_HOST_PTR))
        flags ^= CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR;
    return ANSWER(cl_mem_flags, flags | (memory->host_access & CL_MEM_HOST_WRITE_ONLY));
}

static cl_int CL_API_CALL get_image_info(cl_mem mem, cl_image_info name, QUERY_PARAMETERS)
{
    const struct memory_state *image = separate_state(mem);
    if (image && image->row_pitch && (name == CL_IMAGE_ROW_PITCH || name == CL_IMAGE_SLICE_PITCH))
        return ANSWER(size_t, name == CL_IMAGE_ROW_PITCH ? image->row_pitch : image->slice_pitch);
    return next.core.clGetImageInfo(mem, name, QUERY);
}

#define DEFINE_READ(name, parameters, arguments)                                                   \
    static cl_int CL_API_CALL on_##name(cl_command_queue queue,                                    \
                                        UNWRAP parameters EVENT_PARAMETERS)                        \
    {                                                                                              \
        const struct memory_state *memory = separate_state(mem);                                   \
        return memory && memory->host_access == CL_MEM_HOST_WRITE_ONLY                             \
                   ? CL_INVALID_OPERATION                                                          \
                   : next.core.name(queue, UNWRAP arguments EVENTS);                               \
    }
READ_COMMANDS(DEFINE_READ)

static void *CL_API_CALL svm_alloc(cl_context context, cl_svm_mem_flags flags, size_t size,
                                   cl_uint alignment)
{
    has_svm = true;
    return next.core.clSVMAlloc(context, flags, size, alignment);
}

void buffers_attach(struct api *api)
{
    next = *api;
    READ_COMMANDS(REPLACE_COMMAND)
    REPLACE(api->core.clCreateBuffer, create_buffer);
    REPLACE(api->core.clCreateBufferWithProperties, create_buffer_with);
    REPLACE(api->core.clCreateSubBuffer, create_sub_buffer);
    REPLACE(api->core.clCreateImage, create_image);
    REPLACE(api->core.clCreateImageWithProperties, create_image_with);
    REPLACE(api->core.clGetMemObjectInfo, get_memory_info);
    REPLACE(api->core.clGetImageInfo, get_image_info);
    REPLACE(api->core.clSVMAlloc, svm_alloc);
}
