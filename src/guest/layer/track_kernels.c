/* The stage that keeps kernels and their arguments in the table of objects. It changes no call. */
#include "guest/layer/objects.h"
#include "guest/layer/settings.h"
#include "guest/layer/stages.h"
#include "guest/layer/system.h"
#include "guest/layer/text.h"

#include <stdlib.h>
#include <string.h>

static struct api next;

static struct argument describe_argument(cl_kernel kernel, cl_uint index)
{
    struct argument argument = {0};
    cl_kernel_arg_type_qualifier qualifiers = 0;
    struct text type;
    if (!next.core.clGetKernelArgInfo ||
        next.core.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER,
                                     sizeof argument.space, &argument.space, NULL) != CL_SUCCESS)
        return (struct argument){0};
    next.core.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER,
                                 sizeof argument.access, &argument.access, NULL);
    next.core.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers,
                                 &qualifiers, NULL);
    ASK(&type, next.core.clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
    argument.is_pipe = qualifiers & CL_KERNEL_ARG_TYPE_PIPE;
    argument.is_sampler = strcmp(type.data, "sampler_t") == 0;
    free(type.data);
    return argument;
}

static void apply_constants(const char *list, struct kernel_state *kernel)
{
    struct text word = {0};
    for (cl_uint i = 0; list && i < kernel->argument_count; i++) {
        word.size = 0;
        text_add(&word, CONSTANT_FORMAT, kernel->name, i);
        if (text_has_word(list, word.data))
            kernel->arguments[i].space = CL_KERNEL_ARG_ADDRESS_CONSTANT;
    }
    free(word.data);
}

static void describe(cl_program program, cl_kernel kernel, struct kernel_state *out)
{
    struct text devices;
    ASK(&devices, next.core.clGetProgramInfo, program, CL_PROGRAM_DEVICES);
    cl_device_id device = devices.size ? *(cl_device_id *)devices.data : NULL;
    free(devices.data);
    next.core.clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE,
                                       sizeof out->largest_group, &out->largest_group, NULL);
    next.core.clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                       sizeof out->required_group, out->required_group, NULL);
    next.core.clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE,
                                       sizeof out->own_local_size, &out->own_local_size, NULL);
    for (cl_uint i = 0; i < out->argument_count; i++)
        out->arguments[i] = describe_argument(kernel, i);
}

static cl_kernel add_kernel(cl_program program, cl_kernel kernel)
{
    struct object object = {.kind = OBJECT_KERNEL, .parent = objects_find(program, OBJECT_PROGRAM)};
    struct text name;
    if (!kernel)
        return NULL;
    ASK(&name, next.core.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
    object.kernel.name = name.data;
    next.core.clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof(cl_uint),
                              &object.kernel.argument_count, NULL);
    object.kernel.arguments = zeroed(object.kernel.argument_count * sizeof(struct argument));
    /* Only a profile's limits need these details. Ask for them only then, since a query that fails
     * can trigger the program's error callback. */
    if (settings.profile)
        describe(program, kernel, &object.kernel);
    apply_constants(object.parent ? object.parent->program.constants : NULL, &object.kernel);
    objects_add(kernel, object);
    return kernel;
}

static cl_kernel CL_API_CALL create_kernel(cl_program program, const char *name,
                                           cl_int *errcode_ret)
{
    return add_kernel(program, next.core.clCreateKernel(program, name, errcode_ret));
}

static cl_int CL_API_CALL create_kernels(cl_program program, cl_uint num_kernels,
                                         cl_kernel *kernels, cl_uint *num_kernels_ret)
{
    cl_uint made = 0;
    cl_int status = next.core.clCreateKernelsInProgram(program, num_kernels, kernels, &made);
    for (cl_uint i = 0; kernels && !status && i < made; i++)
        add_kernel(program, kernels[i]);
    if (num_kernels_ret && !status)
        *num_kernels_ret = made;
    return status;
}

static cl_kernel CL_API_CALL clone_kernel(cl_kernel kernel, cl_int *errcode_ret)
{
    cl_kernel clone = next.core.clCloneKernel(kernel, errcode_ret);
    const struct object *original = clone ? objects_find(kernel, OBJECT_KERNEL) : NULL;
    if (!original)
        return clone;
    struct object copy = {
        .kind = OBJECT_KERNEL, .parent = original->parent, .kernel = original->kernel};
    size_t size = copy.kernel.argument_count * sizeof(struct argument);
    copy.kernel.name = text_copy(copy.kernel.name, strlen(copy.kernel.name));
    copy.kernel.arguments = size ? memcpy(zeroed(size), copy.kernel.arguments, size) : NULL;
    for (size_t i = 0; i < size / sizeof(struct argument); i++) {
        struct text *value = &copy.kernel.arguments[i].value, shared = *value;
        *value = (struct text){0};
        if (shared.size)
            text_add_bytes(value, shared.data, shared.size);
    }
    objects_add(clone, copy);
    return clone;
}

static void bind_value(struct argument *argument, const void *value, size_t size)
{
    argument->bound = BOUND_VALUE;
    argument->value.size = 0;
    if (value)
        text_add_bytes(&argument->value, value, size);
    if (!value || size != sizeof(void *))
        return;
    system_lock(LOCK_OBJECTS);
    const struct object *memory = objects_find_locked(objects_bound(argument), OBJECT_MEMORY);
    if (memory) {
        argument->bound = BOUND_MEMORY;
        argument->serial = memory->serial;
    } else if (objects_find_locked(objects_bound(argument), OBJECT_SAMPLER)) {
        argument->bound = BOUND_SAMPLER;
    }
    system_unlock(LOCK_OBJECTS);
}

/* Returns the argument that a call has just set, or NULL. It needs no lock: OpenCL forbids other
 * threads to set a kernel's arguments or launch it at the same time. */
static struct argument *argument_set(cl_int status, cl_kernel kernel, cl_uint index)
{
    const struct object *object = status ? NULL : objects_find(kernel, OBJECT_KERNEL);
    return object && index < object->kernel.argument_count ? &object->kernel.arguments[index]
                                                           : NULL;
}

static void note_argument(struct argument *argument, size_t size, const void *value)
{
    const struct object *buffer = argument->space == CL_KERNEL_ARG_ADDRESS_CONSTANT && value
                                      ? objects_find(*(const cl_mem *)value, OBJECT_MEMORY)
                                      : NULL;
    argument->size = size;
    argument->is_local = argument->space ? argument->space == CL_KERNEL_ARG_ADDRESS_LOCAL
                                         : !value && size != sizeof(cl_mem);
    argument->buffer_size = buffer ? buffer->memory.size : 0;
}

static cl_int CL_API_CALL set_argument(cl_kernel kernel, cl_uint index, size_t size,
                                       const void *value)
{
    cl_int status = next.core.clSetKernelArg(kernel, index, size, value);
    struct argument *argument = argument_set(status, kernel, index);
    if (argument)
        note_argument(argument, size, value);
    if (argument && settings.sanitizes)
        bind_value(argument, value, size);
    return status;
}

static cl_int note_pointer(cl_int status, cl_kernel kernel, cl_uint index, const void *pointer,
                           bool is_usm)
{
    struct argument *argument = argument_set(status, kernel, index);
    if (argument)
        note_argument(argument, sizeof pointer, NULL);
    if (argument && settings.sanitizes) {
        argument->bound = is_usm ? BOUND_USM : BOUND_SVM;
        argument->value.size = 0;
        text_add_bytes(&argument->value, &pointer, sizeof pointer);
    }
    return status;
}

static cl_int CL_API_CALL set_usm_argument(cl_kernel kernel, cl_uint index, const void *pointer)
{
    return note_pointer(next.named.clSetKernelArgMemPointerINTEL(kernel, index, pointer), kernel,
                        index, pointer, true);
}

static cl_int CL_API_CALL set_svm_argument(cl_kernel kernel, cl_uint index, const void *pointer)
{
    return note_pointer(next.core.clSetKernelArgSVMPointer(kernel, index, pointer), kernel, index,
                        pointer, false);
}

void track_kernels_attach(struct api *api)
{
    next = *api;
    REPLACE(api->core.clCreateKernel, create_kernel);
    REPLACE(api->core.clCreateKernelsInProgram, create_kernels);
    REPLACE(api->core.clCloneKernel, clone_kernel);
    if (!settings.profile && !settings.sanitizes)
        return;
    REPLACE(api->core.clSetKernelArg, set_argument);
    REPLACE(api->core.clSetKernelArgSVMPointer, set_svm_argument);
    REPLACE(api->named.clSetKernelArgMemPointerINTEL, set_usm_argument);
}
