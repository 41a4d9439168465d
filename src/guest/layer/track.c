/* The stage that keeps the table of objects up to date. It changes no call. */
#include "guest/layer/images.h"
#include "guest/layer/objects.h"
#include "guest/layer/stages.h"
#include "guest/layer/text.h"

static struct api next;

/* Release the table's object first, since the runtime may reuse its handle at once. */
#define COUNT_HOLDERS(Name, type, kind)                                                            \
    static cl_int CL_API_CALL retain_##Name(type handle)                                           \
    {                                                                                              \
        objects_retain(handle, kind);                                                              \
        return next.core.clRetain##Name(handle);                                                   \
    }                                                                                              \
    static cl_int CL_API_CALL release_##Name(type handle)                                          \
    {                                                                                              \
        objects_release(handle, kind);                                                             \
        return next.core.clRelease##Name(handle);                                                  \
    }
#define HELD_KINDS(X)                                                                              \
    X(Context, cl_context, OBJECT_CONTEXT)                                                         \
    X(CommandQueue, cl_command_queue, OBJECT_QUEUE)                                                \
    X(MemObject, cl_mem, OBJECT_MEMORY)                                                            \
    X(Program, cl_program, OBJECT_PROGRAM)                                                         \
    X(Kernel, cl_kernel, OBJECT_KERNEL)                                                            \
    X(Sampler, cl_sampler, OBJECT_SAMPLER)                                                         \
    X(Event, cl_event, OBJECT_EVENT)
HELD_KINDS(COUNT_HOLDERS)

static cl_context add_context(cl_context context)
{
    if (context)
        objects_add(context, (struct object){.kind = OBJECT_CONTEXT, client_calling()});
    return context;
}

static cl_context CL_API_CALL create_context(const cl_context_properties *properties,
                                             cl_uint num_devices, const cl_device_id *devices,
                                             context_callback notify, void *user_data,
                                             cl_int *errcode_ret)
{
    return add_context(next.core.clCreateContext(properties, num_devices, devices, notify,
                                                 user_data, errcode_ret));
}

static cl_context CL_API_CALL create_context_from_type(const cl_context_properties *properties,
                                                       cl_device_type type, context_callback notify,
                                                       void *user_data, cl_int *errcode_ret)
{
    return add_context(
        next.core.clCreateContextFromType(properties, type, notify, user_data, errcode_ret));
}

static cl_command_queue add_queue(cl_context context, cl_command_queue queue)
{
    cl_command_queue_properties flags = 0;
    if (!queue)
        return NULL;
    if (next.core.clGetCommandQueueInfo)
        next.core.clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL);
    objects_add(queue, (struct object){.kind = OBJECT_QUEUE,
                                       .parent = objects_find(context, OBJECT_CONTEXT),
                                       .queue.is_out_of_order =
                                           flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE});
    return queue;
}

static cl_command_queue CL_API_CALL create_queue(cl_context context, cl_device_id device,
                                                 cl_command_queue_properties flags,
                                                 cl_int *errcode_ret)
{
    return add_queue(context, next.core.clCreateCommandQueue(context, device, flags, errcode_ret));
}

static cl_command_queue CL_API_CALL create_queue_with(cl_context context, cl_device_id device,
                                                      const cl_queue_properties *properties,
                                                      cl_int *errcode_ret)
{
    return add_queue(context, next.core.clCreateCommandQueueWithProperties(
                                  context, device, properties, errcode_ret));
}

static cl_command_queue CL_API_CALL create_queue_with_khr(cl_context context, cl_device_id device,
                                                          const cl_queue_properties *properties,
                                                          cl_int *errcode_ret)
{
    return add_queue(context, next.named.clCreateCommandQueueWithPropertiesKHR(
                                  context, device, properties, errcode_ret));
}

static cl_mem add_memory(struct object *parent, cl_mem mem, struct memory_state memory)
{
    if (mem)
        objects_add(mem,
                    (struct object){.kind = OBJECT_MEMORY, .parent = parent, .memory = memory});
    return mem;
}

static cl_mem add_buffer(cl_context context, size_t size, cl_mem mem)
{
    return add_memory(objects_find(context, OBJECT_CONTEXT), mem,
                      (struct memory_state){CL_MEM_OBJECT_BUFFER, size, .charge = size});
}

static cl_mem CL_API_CALL create_buffer(cl_context context, cl_mem_flags flags, size_t size,
                                        void *host_ptr, cl_int *errcode_ret)
{
    return add_buffer(context, size,
                      next.core.clCreateBuffer(context, flags, size, host_ptr, errcode_ret));
}

static cl_mem CL_API_CALL create_buffer_with(cl_context context,
                                             const cl_mem_properties *properties,
                                             cl_mem_flags flags, size_t size, void *host_ptr,
                                             cl_int *errcode_ret)
{
    return add_buffer(context, size,
                      next.core.clCreateBufferWithProperties(context, properties, flags, size,
                                                             host_ptr, errcode_ret));
}

static cl_mem CL_API_CALL create_buffer_by_name(cl_context context,
                                                const cl_mem_properties_intel *properties,
                                                cl_mem_flags flags, size_t size, void *host_ptr,
                                                cl_int *errcode_ret)
{
    return add_buffer(context, size,
                      next.named.clCreateBufferWithPropertiesINTEL(context, properties, flags, size,
                                                                   host_ptr, errcode_ret));
}

static cl_mem CL_API_CALL create_pipe(cl_context context, cl_mem_flags flags, cl_uint packet_size,
                                      cl_uint max_packets, const cl_pipe_properties *properties,
                                      cl_int *errcode_ret)
{
    return add_memory(
        objects_find(context, OBJECT_CONTEXT),
        next.core.clCreatePipe(context, flags, packet_size, max_packets, properties, errcode_ret),
        (struct memory_state){.type = CL_MEM_OBJECT_PIPE});
}

static cl_mem CL_API_CALL create_sub_buffer(cl_mem buffer, cl_mem_flags flags,
                                            cl_buffer_create_type type, const void *info,
                                            cl_int *errcode_ret)
{
    const cl_buffer_region *region = info;
    cl_mem mem = next.core.clCreateSubBuffer(buffer, flags, type, info, errcode_ret);
    return mem ? add_memory(objects_find(buffer, OBJECT_MEMORY), mem,
                            (struct memory_state){CL_MEM_OBJECT_BUFFER, region->size,
                                                  .offset = region->origin})
               : NULL;
}

static cl_mem add_image(cl_context context, const cl_image_desc *desc, cl_mem mem)
{
    if (!mem)
        return NULL;
    struct memory_state image = {.type = desc->image_type};
    image_extent(desc, image.extent);
    next.core.clGetImageInfo(mem, CL_IMAGE_ELEMENT_SIZE, sizeof image.element, &image.element,
                             NULL);
    image.size = image.element * image.extent[0] * image.extent[1] * image.extent[2];
    image.charge = desc->buffer ? 0 : image.size;
    return add_memory(desc->buffer ? objects_find(desc->buffer, OBJECT_MEMORY)
                                   : objects_find(context, OBJECT_CONTEXT),
                      mem, image);
}

static cl_mem CL_API_CALL create_image(cl_context context, cl_mem_flags flags,
                                       const cl_image_format *format, const cl_image_desc *desc,
                                       void *host_ptr, cl_int *errcode_ret)
{
    return add_image(context, desc,
                     next.core.clCreateImage(context, flags, format, desc, host_ptr, errcode_ret));
}

static cl_mem CL_API_CALL create_image_with(cl_context context, const cl_mem_properties *properties,
                                            cl_mem_flags flags, const cl_image_format *format,
                                            const cl_image_desc *desc, void *host_ptr,
                                            cl_int *errcode_ret)
{
    return add_image(context, desc,
                     next.core.clCreateImageWithProperties(context, properties, flags, format, desc,
                                                           host_ptr, errcode_ret));
}

static cl_mem CL_API_CALL create_image_2d(cl_context context, cl_mem_flags flags,
                                          const cl_image_format *format, size_t width,
                                          size_t height, size_t row_pitch, void *host_ptr,
                                          cl_int *errcode_ret)
{
    return add_image(context,
                     &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, width, .image_height = height},
                     next.core.clCreateImage2D(context, flags, format, width, height, row_pitch,
                                               host_ptr, errcode_ret));
}

static cl_mem CL_API_CALL create_image_3d(cl_context context, cl_mem_flags flags,
                                          const cl_image_format *format, size_t width,
                                          size_t height, size_t depth, size_t row_pitch,
                                          size_t slice_pitch, void *host_ptr, cl_int *errcode_ret)
{
    return add_image(context,
                     &(cl_image_desc){CL_MEM_OBJECT_IMAGE3D, width, height, .image_depth = depth},
                     next.core.clCreateImage3D(context, flags, format, width, height, depth,
                                               row_pitch, slice_pitch, host_ptr, errcode_ret));
}

static cl_sampler add_sampler(cl_sampler sampler)
{
    if (sampler)
        objects_add(sampler, (struct object){.kind = OBJECT_SAMPLER});
    return sampler;
}

static cl_sampler CL_API_CALL create_sampler(cl_context context, cl_bool is_normalized,
                                             cl_addressing_mode addressing, cl_filter_mode filter,
                                             cl_int *errcode_ret)
{
    return add_sampler(
        next.core.clCreateSampler(context, is_normalized, addressing, filter, errcode_ret));
}

static cl_sampler CL_API_CALL create_sampler_with(cl_context context,
                                                  const cl_sampler_properties *properties,
                                                  cl_int *errcode_ret)
{
    return add_sampler(next.core.clCreateSamplerWithProperties(context, properties, errcode_ret));
}

static cl_program add_program(cl_context context, cl_program program, char *source)
{
    if (program)
        objects_add(program, (struct object){.kind = OBJECT_PROGRAM,
                                             .parent = objects_find(context, OBJECT_CONTEXT),
                                             .program.source = source});
    return program;
}

static cl_program CL_API_CALL create_program_with_source(cl_context context, cl_uint count,
                                                         const char **strings,
                                                         const size_t *lengths, cl_int *errcode_ret)
{
    struct text source = {0};
    cl_program program =
        next.core.clCreateProgramWithSource(context, count, strings, lengths, errcode_ret);
    if (program)
        text_add_source(&source, count, strings, lengths);
    return add_program(context, program, source.data);
}

static cl_program CL_API_CALL create_program_with_binary(cl_context context, cl_uint num_devices,
                                                         const cl_device_id *devices,
                                                         const size_t *lengths,
                                                         const unsigned char **binaries,
                                                         cl_int *binary_status, cl_int *errcode_ret)
{
    return add_program(context,
                       next.core.clCreateProgramWithBinary(context, num_devices, devices, lengths,
                                                           binaries, binary_status, errcode_ret),
                       NULL);
}

static cl_program CL_API_CALL create_program_with_il(cl_context context, const void *il,
                                                     size_t length, cl_int *errcode_ret)
{
    return add_program(context, next.core.clCreateProgramWithIL(context, il, length, errcode_ret),
                       NULL);
}

static cl_program CL_API_CALL create_program_with_il_khr(cl_context context, const void *il,
                                                         size_t length, cl_int *errcode_ret)
{
    return add_program(context,
                       next.named.clCreateProgramWithILKHR(context, il, length, errcode_ret), NULL);
}

static cl_program CL_API_CALL create_built_in(cl_context context, cl_uint num_devices,
                                              const cl_device_id *devices, const char *names,
                                              cl_int *errcode_ret)
{
    return add_program(context,
                       next.core.clCreateProgramWithBuiltInKernels(context, num_devices, devices,
                                                                   names, errcode_ret),
                       NULL);
}

static cl_program CL_API_CALL link_program(cl_context context, cl_uint num_devices,
                                           const cl_device_id *devices, const char *options,
                                           cl_uint num_inputs, const cl_program *inputs,
                                           program_callback notify, void *user_data,
                                           cl_int *errcode_ret)
{
    /* The callback may release the program, so we call it ourselves, once the program is in the
     * table. */
    cl_program program =
        add_program(context,
                    next.core.clLinkProgram(context, num_devices, devices, options, num_inputs,
                                            inputs, NULL, notify ? NULL : user_data, errcode_ret),
                    NULL);
    if (program && notify)
        notify(program, user_data);
    return program;
}

void track_attach(struct api *api)
{
    next = *api;
#define REPLACE_BOTH(Name, type, kind)                                                             \
    REPLACE(api->core.clRetain##Name, retain_##Name);                                              \
    REPLACE(api->core.clRelease##Name, release_##Name);
    HELD_KINDS(REPLACE_BOTH)
    REPLACE(api->core.clCreateContext, create_context);
    REPLACE(api->core.clCreateContextFromType, create_context_from_type);
    REPLACE(api->core.clCreateCommandQueue, create_queue);
    REPLACE(api->core.clCreateCommandQueueWithProperties, create_queue_with);
    REPLACE(api->named.clCreateCommandQueueWithPropertiesKHR, create_queue_with_khr);
    REPLACE(api->core.clCreateBuffer, create_buffer);
    REPLACE(api->core.clCreateBufferWithProperties, create_buffer_with);
    REPLACE(api->named.clCreateBufferWithPropertiesINTEL, create_buffer_by_name);
    REPLACE(api->core.clCreatePipe, create_pipe);
    REPLACE(api->core.clCreateSubBuffer, create_sub_buffer);
    REPLACE(api->core.clCreateImage, create_image);
    REPLACE(api->core.clCreateImageWithProperties, create_image_with);
    REPLACE(api->core.clCreateImage2D, create_image_2d);
    REPLACE(api->core.clCreateImage3D, create_image_3d);
    REPLACE(api->core.clCreateSampler, create_sampler);
    REPLACE(api->core.clCreateSamplerWithProperties, create_sampler_with);
    REPLACE(api->core.clCreateProgramWithBuiltInKernels, create_built_in);
    REPLACE(api->core.clCreateProgramWithSource, create_program_with_source);
    REPLACE(api->core.clCreateProgramWithBinary, create_program_with_binary);
    REPLACE(api->core.clCreateProgramWithIL, create_program_with_il);
    REPLACE(api->named.clCreateProgramWithILKHR, create_program_with_il_khr);
    REPLACE(api->core.clLinkProgram, link_program);
}
