#include "guest/layer/endings.h"

#include <stdlib.h>
#include <string.h>

cl_int endings_answer(const struct api *next, const char *mark,
                      struct text (*ending_of)(cl_program), cl_program program,
                      cl_program_info name, QUERY_PARAMETERS)
{
    cl_int status = next->core.clGetProgramInfo(program, name, QUERY);
    if (status || !value || (name != CL_PROGRAM_BINARY_SIZES && name != CL_PROGRAM_BINARIES))
        return status;
    struct text ending = ending_of(program), sizes = {0};
    if (ending.size) {
        text_add_bytes(&ending, &(uint64_t){ending.size}, sizeof(uint64_t));
        text_add(&ending, "%s", mark);
        ASK(&sizes, next->core.clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    }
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

/* Shortens a binary to the part before its ending. */
static void take_ending(const char *mark, const unsigned char *binary, size_t *length,
                        struct text *ending)
{
    uint64_t size = 0;
    const size_t fixed = sizeof size + strlen(mark);
    if (!binary || *length <= fixed ||
        memcmp(binary + *length - strlen(mark), mark, strlen(mark)) != 0)
        return;
    memcpy(&size, binary + *length - fixed, sizeof size);
    if (size >= *length - fixed)
        return;
    *length -= fixed + size;
    ending->size = 0;
    text_add_bytes(ending, binary + *length, size);
}

cl_program endings_create(const struct api *next, const char *mark, struct text *ending,
                          cl_context context, cl_uint num_devices, const cl_device_id *devices,
                          const size_t *lengths, const unsigned char **binaries,
                          cl_int *binary_status, cl_int *errcode_ret)
{
    size_t *own = lengths && binaries ? zeroed(num_devices * sizeof *own) : NULL;
    for (cl_uint i = 0; own && i < num_devices; i++) {
        own[i] = lengths[i];
        take_ending(mark, binaries[i], &own[i], ending);
    }
    cl_program program = next->core.clCreateProgramWithBinary(
        context, num_devices, devices, own ? own : lengths, binaries, binary_status, errcode_ret);
    free(own);
    return program;
}
