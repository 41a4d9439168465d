/* The stage that checks each launch against the GPU's limits on work-groups and resources. */
#include "guest/layer/limits/gpu.h"
#include "guest/layer/stages.h"

/* The largest work-group that we choose when the program leaves that to the driver. */
enum { USUAL_GROUP = 256 };

static struct api next;

static size_t smaller(size_t a, size_t b)
{
    return b && b < a ? b : a;
}

static struct subject subject_of(const struct object *kernel)
{
    return (struct subject){kernel->kernel.name, .is_kernel = true};
}

/* AMD's drivers let a kernel with reqd_work_group_size exceed CL_DEVICE_MAX_WORK_GROUP_SIZE. */
static enum property_index group_limit(const struct object *kernel)
{
    return kernel->kernel.required_group[0] &&
                   settings.reported.texts[DEVICE_MAX_WORK_GROUP_SIZE_AMD]
               ? DEVICE_MAX_WORK_GROUP_SIZE_AMD
               : DEVICE_MAX_WORK_GROUP_SIZE;
}

/* We choose the work-group size ourselves, since a runtime would go by its own limits, and might
 * choose non-uniform groups. */
static void choose_group(const struct object *kernel, cl_uint work_dim, const size_t *global,
                         size_t local[3])
{
    size_t room = smaller(smaller(USUAL_GROUP, kernel->kernel.largest_group),
                          gpu_reports(kernel->client, DEVICE_MAX_WORK_GROUP_SIZE));
    for (cl_uint i = 0; i < work_dim; i++) {
        local[i] = smaller(smaller(room, settings.item_sizes[i]), global[i]);
        while (global[i] % local[i])
            local[i]--;
        room /= local[i];
    }
}

static cl_int allows_group(const struct object *kernel, cl_uint work_dim, const size_t *global,
                           const size_t *local)
{
    const struct subject subject = subject_of(kernel);
    struct demand items = {group_limit(kernel), 1, "the work-group's size", KIND_WORK_GROUP_SIZE};
    for (cl_uint i = 0; i < work_dim; i++)
        items.amount *= local[i];
    cl_int status = gpu_admit(kernel->client, subject, items, CL_INVALID_WORK_GROUP_SIZE);
    for (cl_uint i = 0; !status && items.amount && i < work_dim; i++) {
        if (settings.item_sizes[i] && local[i] > settings.item_sizes[i])
            return gpu_refuse(settings.item_size_status, KIND_WORK_GROUP_SIZE, subject,
                              "the work-group's size in dimension %u is %zu, and "
                              "CL_DEVICE_MAX_WORK_ITEM_SIZES has %zu",
                              i, local[i], settings.item_sizes[i]);
        if (global[i] % local[i] &&
            !gpu_reports(kernel->client, DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT))
            return gpu_refuse(CL_INVALID_WORK_GROUP_SIZE, KIND_WORK_GROUP_SIZE, subject,
                              "the range %zu is not a multiple of the work-group's size %zu, "
                              "and that GPU has no non-uniform work-groups",
                              global[i], local[i]);
    }
    return status;
}

static cl_int allows_arguments(const struct object *object)
{
    enum { LOCAL, PARAMETERS, CONSTANT, CONSTANTS, READS, WRITES, BOTH, SAMPLERS, PIPES };
    const struct kernel_state *kernel = &object->kernel;
    struct demand demands[] = {
        [LOCAL] = {DEVICE_LOCAL_MEM_SIZE, kernel->own_local_size, "its local memory",
                   KIND_LOCAL_MEMORY},
        [PARAMETERS] = {DEVICE_MAX_PARAMETER_SIZE, 0, "the size of its arguments", KIND_ARGUMENTS},
        [CONSTANT] = {DEVICE_MAX_CONSTANT_BUFFER_SIZE, 0, "a constant buffer's size",
                      KIND_CONSTANT_MEMORY},
        [CONSTANTS] = {DEVICE_MAX_CONSTANT_ARGS, 0, "the number of constant arguments",
                       KIND_CONSTANT_MEMORY},
        [READS] = {DEVICE_MAX_READ_IMAGE_ARGS, 0, "the number of images that it reads",
                   KIND_ARGUMENTS},
        [WRITES] = {DEVICE_MAX_WRITE_IMAGE_ARGS, 0, "the number of images that it writes",
                    KIND_ARGUMENTS},
        [BOTH] = {DEVICE_MAX_READ_WRITE_IMAGE_ARGS, 0,
                  "the number of images that it reads and writes", KIND_ARGUMENTS},
        [SAMPLERS] = {DEVICE_MAX_SAMPLERS, 0, "the number of samplers", KIND_ARGUMENTS},
        [PIPES] = {DEVICE_MAX_PIPE_ARGS, 0, "the number of pipes", KIND_ARGUMENTS},
    };
    for (cl_uint i = 0; i < kernel->argument_count; i++) {
        const struct argument *argument = &kernel->arguments[i];
        cl_kernel_arg_access_qualifier access = argument->is_pipe ? 0 : argument->access;
        demands[LOCAL].amount += argument->is_local ? argument->size : 0;
        demands[PARAMETERS].amount += argument->is_local ? sizeof(cl_mem) : argument->size;
        if (argument->buffer_size > demands[CONSTANT].amount)
            demands[CONSTANT].amount = argument->buffer_size;
        demands[CONSTANTS].amount += argument->space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
        demands[READS].amount += access == CL_KERNEL_ARG_ACCESS_READ_ONLY;
        demands[WRITES].amount += access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
        demands[BOTH].amount += access == CL_KERNEL_ARG_ACCESS_READ_WRITE;
        demands[SAMPLERS].amount += argument->is_sampler;
        demands[PIPES].amount += argument->is_pipe;
    }
    /* A GPU may allow more local memory than it reports, but only for arrays that the kernel
     * declares. With a local argument, the reported limit holds. */
    uint64_t local = demands[LOCAL].amount,
             most = gpu_reports(object->client, DEVICE_LOCAL_MEM_SIZE);
    if (local > kernel->own_local_size && local > most)
        return gpu_refuse(CL_OUT_OF_RESOURCES, KIND_LOCAL_MEMORY, subject_of(object),
                          "its local memory is %llu, and CL_DEVICE_LOCAL_MEM_SIZE is %llu",
                          (unsigned long long)local, (unsigned long long)most);
    for (size_t i = 0; i < COUNT(demands); i++)
        if (demands[i].amount &&
            gpu_admit(object->client, subject_of(object), demands[i], CL_OUT_OF_RESOURCES))
            return CL_OUT_OF_RESOURCES;
    return CL_SUCCESS;
}

static cl_int CL_API_CALL enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint work_dim,
                                         const size_t *offset, const size_t *global,
                                         const size_t *local, EVENT_PARAMETERS)
{
    const struct object *object = objects_find(kernel, OBJECT_KERNEL);
    size_t chosen[3];
    if (object && global && work_dim >= 1 && work_dim <= COUNT(chosen)) {
        const size_t *required = object->kernel.required_group;
        if (!local && !required[0]) {
            choose_group(object, work_dim, global, chosen);
            local = chosen;
        }
        cl_int status = allows_group(object, work_dim, global, local ? local : required);
        if (status || (status = allows_arguments(object)))
            return status;
    }
    return next.core.clEnqueueNDRangeKernel(queue, kernel, work_dim, offset, global, local, EVENTS);
}

static cl_int CL_API_CALL enqueue_task(cl_command_queue queue, cl_kernel kernel, EVENT_PARAMETERS)
{
    const struct object *object = objects_find(kernel, OBJECT_KERNEL);
    cl_int status = object ? allows_arguments(object) : CL_SUCCESS;
    return status ? status : next.core.clEnqueueTask(queue, kernel, EVENTS);
}

/* A local argument of size 0 is allowed only from OpenCL 3.1 on. */
static cl_int CL_API_CALL set_argument(cl_kernel kernel, cl_uint index, size_t size,
                                       const void *value)
{
    const struct object *object = size ? NULL : objects_find(kernel, OBJECT_KERNEL);
    if (object && index < object->kernel.argument_count && !gpu_has_version(object->client, 310) &&
        object->kernel.arguments[index].space == CL_KERNEL_ARG_ADDRESS_LOCAL)
        return gpu_refuse(CL_INVALID_ARG_SIZE, KIND_LOCAL_MEMORY, subject_of(object),
                          "local argument %u has the size 0", index);
    return next.core.clSetKernelArg(kernel, index, size, value);
}

static cl_int CL_API_CALL get_work_group_info(cl_kernel kernel, cl_device_id device,
                                              cl_kernel_work_group_info name, QUERY_PARAMETERS)
{
    cl_int status = next.core.clGetKernelWorkGroupInfo(kernel, device, name, QUERY);
    const struct object *object = status || !value ? NULL : objects_find(kernel, OBJECT_KERNEL);
    size_t *number = value,
           multiple = settings.reported.numbers[DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE];
    bool is_multiple = name == CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE;
    if (object && is_multiple && multiple)
        *number = multiple;
    if (object && (is_multiple || name == CL_KERNEL_WORK_GROUP_SIZE))
        *number = smaller(*number, gpu_reports(object->client, group_limit(object)));
    return status;
}

void launch_attach(struct api *api)
{
    next = *api;
    REPLACE(api->core.clEnqueueNDRangeKernel, enqueue_kernel);
    REPLACE(api->core.clSetKernelArg, set_argument);
    REPLACE(api->core.clEnqueueTask, enqueue_task);
    REPLACE(api->core.clGetKernelWorkGroupInfo, get_work_group_info);
}
