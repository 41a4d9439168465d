#include "guest/level_zero/kernel.h"

#include "guest/level_zero/device.h"
#include "guest/level_zero/log.h"
#include "guest/level_zero/mark.h"
#include "guest/level_zero/module.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_VALUE = 1 << 16, LARGEST_SUGGESTION = 1024 };

struct argument {
    size_t size; /* of its value, or of its local memory; 0 until it is set */
    size_t offset;
};

struct _ze_kernel_handle_t {
    atomic_uint references;
    cl_kernel kernel;
    struct spirv_kernel form;
    uint32_t most_in_group, required[3], group[3], offset[3];
    ze_kernel_indirect_access_flags_t access;
    struct argument *arguments;
    char *values;
    size_t values_size;
};

struct launch {
    ze_kernel_handle_t kernel;
    size_t offset[3], global[3], local[3];
    struct argument arguments[]; /* and then the values */
};

static ze_result_t release(ze_kernel_handle_t kernel)
{
    NEED_HANDLE(kernel);
    if (--kernel->references)
        return ZE_RESULT_SUCCESS;
    cl.ReleaseKernel(kernel->kernel);
    free((char *)kernel->form.name);
    free(kernel->form.parameters);
    free(kernel->arguments);
    free(kernel->values);
    free(kernel);
    return ZE_RESULT_SUCCESS;
}

static uint64_t group_number(ze_kernel_handle_t kernel, cl_kernel_work_group_info name)
{
    uint64_t number = 0;
    cl.GetKernelWorkGroupInfo(kernel->kernel, cl.device, name, sizeof number, &number, NULL);
    return number;
}

static ze_kernel_handle_t wrap(cl_kernel own, const struct spirv_kernel *form)
{
    ze_kernel_handle_t kernel = zeroed(1, sizeof *kernel);
    kernel->references = 1;
    kernel->kernel = own;
    kernel->form = *form;
    kernel->form.name = copied(form->name, strlen(form->name) + 1);
    kernel->form.parameters =
        copied(form->parameters, form->parameter_count * sizeof *form->parameters);
    kernel->arguments = zeroed(form->parameter_count, sizeof *kernel->arguments);
    kernel->values = zeroed(1, 1);
    kernel->most_in_group = (uint32_t)group_number(kernel, CL_KERNEL_WORK_GROUP_SIZE);
    size_t required[3] = {0};
    cl.GetKernelWorkGroupInfo(own, cl.device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required,
                              required, NULL);
    for (size_t d = 0; d < 3; d++) {
        kernel->required[d] = (uint32_t)required[d];
        kernel->group[d] = required[d] ? (uint32_t)required[d] : 1;
    }
    return kernel;
}

static ze_result_t create(ze_module_handle_t module, const ze_kernel_desc_t *description,
                          ze_kernel_handle_t *out)
{
    NEED_HANDLE(module);
    NEED_POINTER(description && description->pKernelName && out);
    NEED(module->program, INVALID_MODULE_UNLINKED);
    EACH_ITEM (kernel, form, module) {
        if (strcmp(form->name, description->pKernelName) != 0)
            continue;
        cl_int status = CL_SUCCESS;
        cl_kernel own = cl.CreateKernel(module->program, form->name, &status);
        module->is_used = true;
        if (own)
            *out = wrap(own, form);
        return opencl_result(status);
    }
    return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
}

/* A NULL `value` means a value of zeros, or a null pointer. */
static ze_result_t set_argument(ze_kernel_handle_t kernel, uint32_t index, size_t size,
                                const void *value)
{
    NEED_HANDLE(kernel);
    NEED(index < kernel->form.parameter_count, INVALID_KERNEL_ARGUMENT_INDEX);
    const struct spirv_parameter *parameter = &kernel->form.parameters[index];
    struct argument *argument = &kernel->arguments[index];
    if (parameter->kind == PARAMETER_OPAQUE)
        return UNSUPPORTED("an image, a sampler or a pipe as an argument");
    if (parameter->kind == PARAMETER_LOCAL) {
        NEED(!value, INVALID_ARGUMENT);
        /* OpenCL refuses a local argument of size 0. */
        argument->size = size ? size : 1;
        return ZE_RESULT_SUCCESS;
    }
    if (parameter->kind == PARAMETER_POINTER && !value)
        size = parameter->size;
    NEED(size && size <= LARGEST_VALUE && (size == parameter->size || !parameter->size),
         INVALID_KERNEL_ARGUMENT_SIZE);
    if (size > argument->size) {
        argument->offset = kernel->values_size;
        kernel->values = resized(kernel->values, kernel->values_size += size, 1);
    }
    argument->size = size;
    if (value)
        memcpy(kernel->values + argument->offset, value, size);
    else
        memset(kernel->values + argument->offset, 0, size);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t set_group_size(ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z)
{
    NEED_HANDLE(kernel);
    const uint32_t group[3] = {x, y, z};
    uint64_t items = 1;
    for (size_t d = 0; d < 3; d++)
        NEED(group[d] && group[d] <= the_device.most_in_dimension[d] &&
                 (!kernel->required[d] || group[d] == kernel->required[d]) &&
                 (items *= group[d]) <= the_device.most_in_group,
             INVALID_GROUP_SIZE_DIMENSION);
    memcpy(kernel->group, group, sizeof group);
    return ZE_RESULT_SUCCESS;
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Suggests large groups, since each group costs the CPU a function call, but leaves enough groups
 * for every core. */
static ze_result_t suggest_group_size(ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z,
                                      uint32_t *group_x, uint32_t *group_y, uint32_t *group_z)
{
    NEED_HANDLE(kernel);
    NEED_POINTER(group_x && group_y && group_z);
    NEED(x && y && z, INVALID_GLOBAL_WIDTH_DIMENSION);
    const uint32_t global[3] = {x, y, z};
    uint32_t *const group[3] = {group_x, group_y, group_z};
    uint64_t items = least((uint64_t)x * y, UINT32_MAX) * z,
             room = least(least(kernel->most_in_group, LARGEST_SUGGESTION),
                          items / (the_device.units ? the_device.units : 1));
    for (size_t d = 0; d < 3; d++) {
        uint32_t size = (uint32_t)least(least(room, global[d]), the_device.most_in_dimension[d]);
        while (size > 1 && global[d] % size)
            size--;
        *group[d] = kernel->required[d] ? kernel->required[d] : size ? size : 1;
        room /= *group[d];
    }
    return ZE_RESULT_SUCCESS;
}

static ze_result_t set_offset(ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z)
{
    NEED_HANDLE(kernel);
    memcpy(kernel->offset, (uint32_t[]){x, y, z}, sizeof kernel->offset);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t set_access(ze_kernel_handle_t kernel, ze_kernel_indirect_access_flags_t flags)
{
    /* In the order of Level Zero's bits. */
    static const cl_kernel_exec_info KINDS[] = {CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
                                                CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
                                                CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL};
    NEED_HANDLE(kernel);
    NEED(flags < 1U << COUNT(KINDS), INVALID_ENUMERATION);
    cl_int status = CL_SUCCESS;
    /* Never turn an access off in the runtime, since a recorded launch may still need it. */
    for (size_t i = 0; !status && i < COUNT(KINDS); i++)
        if (flags & ~kernel->access & 1U << i) {
            marks_lock(); /* another thread may be submitting a held launch of this kernel */
            status =
                cl.SetKernelExecInfo(kernel->kernel, KINDS[i], sizeof(cl_bool), &(cl_bool){true});
            marks_unlock();
        }
    kernel->access = flags;
    return opencl_result(status);
}

DEFINE_GETTER(get_access, ze_kernel_handle_t, ze_kernel_indirect_access_flags_t, object->access)

/* The cache configuration is only a preference, and means nothing on a CPU. */
static ze_result_t set_cache(ze_kernel_handle_t kernel, ze_cache_config_flags_t flags)
{
    NEED_HANDLE(kernel);
    NEED(flags <= (ZE_CACHE_CONFIG_FLAG_LARGE_SLM | ZE_CACHE_CONFIG_FLAG_LARGE_DATA),
         INVALID_ENUMERATION);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_name(ze_kernel_handle_t kernel, size_t *size, char *out)
{
    NEED_HANDLE(kernel);
    return answer_string(kernel->form.name, size, out);
}

static ze_result_t get_attributes(ze_kernel_handle_t kernel, uint32_t *size, char **out)
{
    NEED_HANDLE(kernel);
    NEED_POINTER(size);
    char text[1024] = "";
    size_t room = *size;
    cl_int status =
        cl.GetKernelInfo(kernel->kernel, CL_KERNEL_ATTRIBUTES, sizeof text - 1, text, NULL);
    answer_string(text, &room, out ? *out : NULL);
    *size = (uint32_t)room;
    return opencl_result(status);
}

static uint32_t sub_group_number(ze_kernel_handle_t kernel, cl_kernel_sub_group_info name)
{
    size_t number = 0, group[3] = {kernel->most_in_group, 1, 1};
    for (size_t d = 0; d < 3 && kernel->required[d]; d++)
        group[d] = kernel->required[d];
    cl.GetKernelSubGroupInfo(kernel->kernel, cl.device, name, sizeof group, group, sizeof number,
                             &number, NULL);
    return (uint32_t)number;
}

static ze_result_t get_properties(ze_kernel_handle_t kernel, ze_kernel_properties_t *out)
{
    NEED_HANDLE(kernel);
    NEED_POINTER(out);
    clear_properties(out, sizeof *out);
    out->numKernelArgs = kernel->form.parameter_count;
    out->requiredGroupSizeX = kernel->required[0];
    out->requiredGroupSizeY = kernel->required[1];
    out->requiredGroupSizeZ = kernel->required[2];
    out->requiredSubgroupSize = kernel->form.sub_group_size;
    out->maxSubgroupSize = sub_group_number(kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE);
    out->maxNumSubgroups = sub_group_number(kernel, CL_KERNEL_MAX_NUM_SUB_GROUPS);
    out->localMemSize = (uint32_t)group_number(kernel, CL_KERNEL_LOCAL_MEM_SIZE);
    out->privateMemSize = (uint32_t)group_number(kernel, CL_KERNEL_PRIVATE_MEM_SIZE);
    ze_kernel_max_group_size_properties_ext_t *largest =
        chained(out->pNext, ZE_STRUCTURE_TYPE_KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES);
    if (largest)
        largest->maxGroupSize = kernel->most_in_group;
    ze_kernel_preferred_group_size_properties_t *preferred =
        chained(out->pNext, ZE_STRUCTURE_TYPE_KERNEL_PREFERRED_GROUP_SIZE_PROPERTIES);
    if (preferred)
        preferred->preferredMultiple =
            (uint32_t)group_number(kernel, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
    return ZE_RESULT_SUCCESS;
}

ze_result_t launch_record(ze_kernel_handle_t kernel, const ze_group_count_t *groups,
                          struct launch **out)
{
    const uint32_t counts[3] = {groups->groupCountX, groups->groupCountY, groups->groupCountZ};
    size_t count = kernel->form.parameter_count, size = count * sizeof(struct argument);
    *out = NULL;
    for (size_t i = 0; i < count; i++)
        if (!kernel->arguments[i].size) {
            say("argument %zu of the kernel %s is not set", i, kernel->form.name);
            return ZE_RESULT_ERROR_INVALID_ARGUMENT;
        }
    if (!counts[0] || !counts[1] || !counts[2])
        return ZE_RESULT_SUCCESS;
    struct launch *launch = *out = resized(NULL, sizeof *launch + size + kernel->values_size, 1);
    kernel->references++;
    launch->kernel = kernel;
    for (size_t d = 0; d < 3; d++) {
        launch->offset[d] = kernel->offset[d];
        launch->local[d] = kernel->group[d];
        launch->global[d] = launch->local[d] * counts[d];
    }
    memcpy(launch->arguments, kernel->arguments, size);
    memcpy(launch->arguments + count, kernel->values, kernel->values_size);
    return ZE_RESULT_SUCCESS;
}

void launch_release(struct launch *launch)
{
    if (launch)
        release(launch->kernel);
    free(launch);
}

static cl_int pass_argument(const struct launch *launch, cl_uint index)
{
    const struct spirv_kernel *form = &launch->kernel->form;
    const struct argument *argument = &launch->arguments[index];
    const char *value =
        (const char *)(launch->arguments + form->parameter_count) + argument->offset;
    if (form->parameters[index].kind != PARAMETER_POINTER)
        return cl.SetKernelArg(launch->kernel->kernel, index, argument->size,
                               form->parameters[index].kind == PARAMETER_LOCAL ? NULL : value);
    void *pointer = NULL;
    memcpy(&pointer, value, sizeof pointer);
    return cl.clSetKernelArgMemPointerINTEL(launch->kernel->kernel, index, pointer);
}

cl_int launch_enqueue(const struct launch *launch, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *waits, cl_event *event)
{
    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; !status && i < launch->kernel->form.parameter_count; i++)
        status = pass_argument(launch, i);
    /* Level Zero's ranges have three dimensions. The layer's messages are clearer with fewer. */
    cl_uint dimensions = 3;
    while (dimensions > 1 && launch->global[dimensions - 1] == 1 && !launch->offset[dimensions - 1])
        dimensions--;
    return status
               ? status
               : cl.EnqueueNDRangeKernel(queue, launch->kernel->kernel, dimensions, launch->offset,
                                         launch->global, launch->local, wait_count, waits, event);
}

void kernel_attach(ze_dditable_t *api, ze_api_version_t version)
{
    api->Kernel.pfnCreate = create;
    api->Kernel.pfnDestroy = release;
    api->Kernel.pfnSetArgumentValue = set_argument;
    api->Kernel.pfnSetGroupSize = set_group_size;
    api->Kernel.pfnSuggestGroupSize = suggest_group_size;
    api->Kernel.pfnSetIndirectAccess = set_access;
    api->Kernel.pfnGetIndirectAccess = get_access;
    api->Kernel.pfnSetCacheConfig = set_cache;
    api->Kernel.pfnGetName = get_name;
    api->Kernel.pfnGetSourceAttributes = get_attributes;
    api->Kernel.pfnGetProperties = get_properties;
    if (version >= ZE_API_VERSION_1_1)
        api->KernelExp.pfnSetGlobalOffsetExp = set_offset;
}
