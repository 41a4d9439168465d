/* The stage that notes in a program's binary which kernel arguments are `constant`. A runtime may
 * not report that for a program from a binary. A job that loads cached binaries would then pass
 * launches that a job with a cold cache refuses.
 *
 * The list of those arguments is appended as an ending (endings.h). A binary with no such argument
 * stays as it is. */
#include "guest/layer/endings.h"
#include "guest/layer/objects.h"
#include "guest/layer/stages.h"
#include "guest/layer/text.h"

#include <stdlib.h>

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
    return ending;
}

static cl_int CL_API_CALL get_program_info(cl_program program, cl_program_info name,
                                           QUERY_PARAMETERS)
{
    return endings_answer(&next, MARK, ending_of, program, name, QUERY);
}

static cl_program CL_API_CALL create_program(cl_context context, cl_uint num_devices,
                                             const cl_device_id *devices, const size_t *lengths,
                                             const unsigned char **binaries, cl_int *binary_status,
                                             cl_int *errcode_ret)
{
    struct text constants = {0};
    cl_program program = endings_create(&next, MARK, &constants, context, num_devices, devices,
                                        lengths, binaries, binary_status, errcode_ret);
    struct object *object = objects_find(program, OBJECT_PROGRAM);
    if (object)
        object->program.constants = constants.data;
    else
        free(constants.data);
    return program;
}

void binaries_attach(struct api *api)
{
    next = *api;
    REPLACE(api->core.clGetProgramInfo, get_program_info);
    REPLACE(api->core.clCreateProgramWithBinary, create_program);
}
