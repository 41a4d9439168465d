/* The stage that lets a program's binary say which of its arguments are constant. A runtime may not
 * tell that for a binary, and a job with a warm cache would then pass what a cold one refuses.
 *
 * Only a binary that has such arguments changes: it gets their list, the list's size and a mark at
 * its end. */
#include "guest/layer/objects.h"
#include "guest/layer/stages.h"
#include "guest/layer/text.h"

#include <stdlib.h>
#include <string.h>

#define MARK "ocl-setup constants"

static struct api next;

static void list_constants(cl_program program, struct text *list)
{
    cl_uint count = 0;
    if (next.core.clCreateKernelsInProgram(program, 0, NULL, &count) != CL_SUCCESS || !count)
        return;
    cl_kernel *kernels = zeroed(count * sizeof(cl_kernel));
    if (next.core.clCreateKernelsInProgram(program, count, kernels, NULL) != CL_SUCCESS)
        count = 0;
    for (cl_uint i = 0; i < count; i++) {
        const struct kernel_state *kernel = &objects_find(kernels[i], OBJECT_KERNEL)->kernel;
        for (cl_uint k = 0; k < kernel->argument_count; k++)
            if (kernel->arguments[k].space == CL_KERNEL_ARG_ADDRESS_CONSTANT)
                text_add(list, CONSTANT_FORMAT " ", kernel->name, k);
        next.core.clReleaseKernel(kernels[i]);
    }
    free(kernels);
}

/* Empty if the binary stays as it is. */
static struct text ending_of(cl_program program)
{
    const struct object *object = objects_find(program, OBJECT_PROGRAM);
    struct text ending = {0};
    if (object && object->program.constants)
        text_add(&ending, "%s", object->program.constants);
    else if (object && object->program.may_have_constants)
        list_constants(program, &ending);
    if (ending.size) {
        text_add_bytes(&ending, &(uint64_t){ending.size}, sizeof(uint64_t));
        text_add(&ending, MARK);
    }
    return ending;
}

static cl_int CL_API_CALL get_program_info(cl_program program, cl_program_info name,
                                           QUERY_PARAMETERS)
{
    cl_int status = next.core.clGetProgramInfo(program, name, QUERY);
    if (status || !value || (name != CL_PROGRAM_BINARY_SIZES && name != CL_PROGRAM_BINARIES))
        return status;
    struct text ending = ending_of(program), sizes = {0};
    if (ending.size)
        ASK(&sizes, next.core.clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    for (size_t i = 0; i < sizes.size / sizeof(size_t); i++) {
        size_t size = ((size_t *)sizes.data)[i];
        if (size && name == CL_PROGRAM_BINARY_SIZES)
            ((size_t *)value)[i] += ending.size;
        else if (size && ((char **)value)[i])
            memcpy(((char **)value)[i] + size, ending.data, ending.size);
    }
    free(ending.data), free(sizes.data);
    return status;
}

/* Shortens a binary to the runtime's own part. Gives the list that it had, or NULL. */
static char *take_ending(const unsigned char *binary, size_t *length)
{
    uint64_t size = 0;
    const size_t fixed = sizeof size + strlen(MARK);
    if (!binary || *length <= fixed ||
        memcmp(binary + *length - strlen(MARK), MARK, strlen(MARK)) != 0)
        return NULL;
    memcpy(&size, binary + *length - fixed, sizeof size);
    if (size >= *length - fixed)
        return NULL;
    *length -= fixed + size;
    return text_copy((const char *)binary + *length, size);
}

static cl_program CL_API_CALL create_program(cl_context context, cl_uint num_devices,
                                             const cl_device_id *devices, const size_t *lengths,
                                             const unsigned char **binaries, cl_int *binary_status,
                                             cl_int *errcode_ret)
{
    size_t *own = lengths && binaries ? zeroed(num_devices * sizeof *own) : NULL;
    char *constants = NULL;
    for (cl_uint i = 0; own && i < num_devices; i++) {
        own[i] = lengths[i];
        free(constants);
        constants = take_ending(binaries[i], &own[i]);
    }
    cl_program program = next.core.clCreateProgramWithBinary(
        context, num_devices, devices, own ? own : lengths, binaries, binary_status, errcode_ret);
    struct object *object = objects_find(program, OBJECT_PROGRAM);
    if (object)
        object->program.constants = constants;
    else
        free(constants);
    free(own);
    return program;
}

void binaries_attach(struct api *api)
{
    next = *api;
    REPLACE(api->core.clGetProgramInfo, get_program_info);
    REPLACE(api->core.clCreateProgramWithBinary, create_program);
}
