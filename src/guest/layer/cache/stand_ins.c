#include "guest/layer/cache/stand_ins.h"

#include "guest/layer/cache/answers.h"
#include "guest/layer/system.h"

#include <stdlib.h>
#include <string.h>

/* A kernel of a stand-in. While it exists, its program stays in the table and keeps that
 * stand-in. */
struct kernel {
    struct node node;
    struct program *program;
    size_t holders; /* under LOCK_CACHE */
};

static struct api next;
static struct table kernels;

/* A stand-in also holds a reference to the user's cl_program, since CL_KERNEL_PROGRAM returns that
 * handle. */
static void replace(struct program *program, struct stand_in *stand_in)
{
    system_lock(LOCK_CACHE);
    struct stand_in *old = program->stand_in;
    program->stand_in = stand_in;
    system_unlock(LOCK_CACHE);
    if (!old)
        return;
    if (old->handle != program->handle)
        next.core.clReleaseProgram(old->handle);
    next.core.clReleaseProgram(program->handle);
    table_clear(&old->answers, free);
    free(old->options), free(old);
}

void stand_ins_set(struct program *program, cl_program handle, const struct text *content,
                   const struct request *request)
{
    struct stand_in *stand_in = zeroed(sizeof *stand_in);
    stand_in->handle = handle;
    stand_in->kind = request->kind;
    if (request->options)
        stand_in->options = text_copy(request->options, strlen(request->options));
    answers_read(content, &stand_in->answers);
    next.core.clRetainProgram(program->handle);
    replace(program, stand_in);
}

void stand_ins_drop(struct program *program)
{
    replace(program, NULL);
}

cl_program stand_ins_built(cl_program handle)
{
    const struct program *program = programs_find(handle);
    system_lock(LOCK_CACHE);
    cl_program found = program && program->stand_in ? program->stand_in->handle : handle;
    system_unlock(LOCK_CACHE);
    return found;
}

/* Some runtimes count a program's kernels among its references. */
static cl_int count_references(cl_program handle, QUERY_PARAMETERS)
{
    const struct program *program = programs_find(handle);
    const cl_program_info name = CL_PROGRAM_REFERENCE_COUNT;
    cl_uint own = 0, other = 1;
    if (!program || !program->stand_in)
        return next.core.clGetProgramInfo(handle, name, QUERY);
    next.core.clGetProgramInfo(handle, name, sizeof own, &own, NULL);
    if (stand_ins_built(handle) != handle)
        next.core.clGetProgramInfo(stand_ins_built(handle), name, sizeof other, &other, NULL);
    return ANSWER(cl_uint, own + other - 2);
}

static cl_int CL_API_CALL get_program_info(cl_program handle, cl_program_info name,
                                           QUERY_PARAMETERS)
{
    if (name == CL_PROGRAM_REFERENCE_COUNT)
        return count_references(handle, QUERY);
    bool is_own = name == CL_PROGRAM_SOURCE || name == CL_PROGRAM_IL;
    return next.core.clGetProgramInfo(is_own ? handle : stand_ins_built(handle), name, QUERY);
}

static bool give_answer(const struct program *program, struct question question, cl_int *status,
                        QUERY_PARAMETERS)
{
    system_lock(LOCK_CACHE);
    const struct stand_in *stand_in = program ? program->stand_in : NULL;
    bool has = stand_in && (*question.kernel || !stand_in->was_rebuilt) &&
               answers_give(&stand_in->answers, question, status, QUERY);
    system_unlock(LOCK_CACHE);
    return has;
}

static cl_int CL_API_CALL get_build_info(cl_program handle, cl_device_id device,
                                         cl_program_build_info name, QUERY_PARAMETERS)
{
    const struct program *program = programs_find(handle);
    cl_int status = CL_SUCCESS;
    /* Let the runtime report an invalid device. */
    if (program && program->stand_in &&
        ((status = next.core.clGetProgramBuildInfo(handle, device, CL_PROGRAM_BUILD_STATUS, 0, NULL,
                                                   &(size_t){0})) ||
         give_answer(program, (struct question){"", .name = name}, &status, QUERY)))
        return status;
    return next.core.clGetProgramBuildInfo(stand_ins_built(handle), device, name, QUERY);
}

static cl_kernel add_kernel(struct program *program, cl_kernel handle)
{
    system_lock(LOCK_CACHE);
    if (handle && program && program->stand_in) {
        struct kernel *kernel = zeroed(sizeof *kernel);
        *kernel = (struct kernel){.program = program, .holders = 1};
        table_add(&kernels, &kernel->node, (uintptr_t)handle);
        program->holders++;
        program->kernels++;
    }
    system_unlock(LOCK_CACHE);
    return handle;
}

/* NULL unless the kernel is a stand-in's. */
static struct program *program_of(cl_kernel handle)
{
    system_lock(LOCK_CACHE);
    const struct kernel *kernel = table_find(&kernels, (uintptr_t)handle);
    struct program *program = kernel ? kernel->program : NULL;
    system_unlock(LOCK_CACHE);
    return program;
}

static cl_kernel CL_API_CALL create_kernel(cl_program handle, const char *name, cl_int *errcode_ret)
{
    return add_kernel(programs_find(handle),
                      next.core.clCreateKernel(stand_ins_built(handle), name, errcode_ret));
}

static cl_int CL_API_CALL create_kernels(cl_program handle, cl_uint num_kernels, cl_kernel *made,
                                         cl_uint *num_kernels_ret)
{
    cl_uint own = 0, *count = num_kernels_ret ? num_kernels_ret : made ? &own : NULL;
    cl_int status =
        next.core.clCreateKernelsInProgram(stand_ins_built(handle), num_kernels, made, count);
    for (cl_uint i = 0; made && !status && i < *count; i++)
        add_kernel(programs_find(handle), made[i]);
    return status;
}

static cl_kernel CL_API_CALL clone_kernel(cl_kernel kernel, cl_int *errcode_ret)
{
    return add_kernel(program_of(kernel), next.core.clCloneKernel(kernel, errcode_ret));
}

static cl_int CL_API_CALL retain_kernel(cl_kernel handle)
{
    system_lock(LOCK_CACHE);
    struct kernel *kernel = table_find(&kernels, (uintptr_t)handle);
    if (kernel)
        kernel->holders++;
    system_unlock(LOCK_CACHE);
    return next.core.clRetainKernel(handle);
}

static cl_int CL_API_CALL release_kernel(cl_kernel handle)
{
    system_lock(LOCK_CACHE);
    struct kernel *kernel = table_find(&kernels, (uintptr_t)handle);
    bool is_last = kernel && !--kernel->holders;
    if (is_last)
        table_take(&kernels, (uintptr_t)handle);
    system_unlock(LOCK_CACHE);
    cl_int status = next.core.clReleaseKernel(handle);
    if (is_last) {
        programs_release(kernel->program, true);
        free(kernel);
    }
    return status;
}

static bool give_kernels_answer(cl_kernel kernel, cl_uint name, cl_uint argument, cl_int *status,
                                QUERY_PARAMETERS)
{
    struct text function;
    ASK(&function, next.core.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
    bool has = give_answer(program_of(kernel), (struct question){function.data, name, argument},
                           status, QUERY);
    free(function.data);
    return has;
}

static cl_int CL_API_CALL get_kernel_info(cl_kernel kernel, cl_kernel_info name, QUERY_PARAMETERS)
{
    const struct program *program = program_of(kernel);
    cl_int status = CL_SUCCESS;
    if (program && name == CL_KERNEL_PROGRAM)
        return ANSWER(cl_program, program->handle);
    if (program && name == CL_KERNEL_ATTRIBUTES &&
        give_kernels_answer(kernel, name, 0, &status, QUERY))
        return status;
    return next.core.clGetKernelInfo(kernel, name, QUERY);
}

static cl_int CL_API_CALL get_arg_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name,
                                       QUERY_PARAMETERS)
{
    cl_int status = CL_SUCCESS;
    cl_uint count = 0;
    if (!program_of(kernel))
        return next.core.clGetKernelArgInfo(kernel, index, name, QUERY);
    next.core.clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    cl_uint argument = 1 + (index < count ? index : count);
    return give_kernels_answer(kernel, name, argument, &status, QUERY) ||
                   give_kernels_answer(kernel, UNKNOWN_QUERY, argument, &status, QUERY)
               ? status
               : next.core.clGetKernelArgInfo(kernel, index, name, QUERY);
}

static cl_int CL_API_CALL get_function_pointer(cl_device_id device, cl_program program,
                                               const char *name, cl_ulong *pointer)
{
    return next.named.clGetDeviceFunctionPointerINTEL(device, stand_ins_built(program), name,
                                                      pointer);
}

static cl_int CL_API_CALL get_variable_pointer(cl_device_id device, cl_program program,
                                               const char *name, size_t *size, void **pointer)
{
    return next.named.clGetDeviceGlobalVariablePointerINTEL(device, stand_ins_built(program), name,
                                                            size, pointer);
}

#define TRANSFER(function, entry)                                                                  \
    static cl_int CL_API_CALL function(cl_command_queue queue, cl_program program,                 \
                                       const char *name, cl_bool blocking, size_t size,            \
                                       size_t offset, void *data, EVENT_PARAMETERS)                \
    {                                                                                              \
        return next.named.entry(queue, stand_ins_built(program), name, blocking, size, offset,     \
                                data, EVENTS);                                                     \
    }
TRANSFER(read_variable, clEnqueueReadGlobalVariableINTEL)
TRANSFER(write_variable, clEnqueueWriteGlobalVariableINTEL)

void stand_ins_attach(struct api *api)
{
    next = *api;
    programs_on_end = stand_ins_drop;
    REPLACE(api->core.clGetProgramInfo, get_program_info);
    REPLACE(api->core.clGetProgramBuildInfo, get_build_info);
    REPLACE(api->core.clCreateKernel, create_kernel);
    REPLACE(api->core.clCreateKernelsInProgram, create_kernels);
    REPLACE(api->core.clCloneKernel, clone_kernel);
    REPLACE(api->core.clRetainKernel, retain_kernel);
    REPLACE(api->core.clReleaseKernel, release_kernel);
    REPLACE(api->core.clGetKernelInfo, get_kernel_info);
    REPLACE(api->core.clGetKernelArgInfo, get_arg_info);
    REPLACE(api->named.clGetDeviceFunctionPointerINTEL, get_function_pointer);
    REPLACE(api->named.clGetDeviceGlobalVariablePointerINTEL, get_variable_pointer);
    REPLACE(api->named.clEnqueueReadGlobalVariableINTEL, read_variable);
    REPLACE(api->named.clEnqueueWriteGlobalVariableINTEL, write_variable);
}
