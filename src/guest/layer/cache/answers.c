#include "guest/layer/cache/answers.h"

#include "guest/layer/cache/parts.h"

#include <stdlib.h>
#include <string.h>

#define PART_MARK '?'

static const cl_program_build_info OF_A_BUILD[] = {CL_PROGRAM_BUILD_STATUS, CL_PROGRAM_BUILD_LOG,
                                                   CL_PROGRAM_BUILD_OPTIONS,
                                                   CL_PROGRAM_BINARY_TYPE};
static const cl_kernel_arg_info OF_AN_ARGUMENT[] = {CL_KERNEL_ARG_ADDRESS_QUALIFIER,
                                                    CL_KERNEL_ARG_ACCESS_QUALIFIER,
                                                    CL_KERNEL_ARG_TYPE_NAME,
                                                    CL_KERNEL_ARG_TYPE_QUALIFIER,
                                                    CL_KERNEL_ARG_NAME,
                                                    UNKNOWN_QUERY};

struct kept_answer {
    struct node node;
    size_t size;
    char bytes[]; /* a status, and then the value */
};

static struct text name_of(struct question question)
{
    struct text name = {0};
    text_add(&name, "%c%x %u %s", PART_MARK, question.name, question.argument, question.kernel);
    return name;
}

/* Adds one answer to the entry, and frees `value`. */
static void add(struct text *content, struct question question, cl_int status, struct text value)
{
    struct text name = name_of(question), bytes = {0};
    text_add_bytes(&bytes, &status, sizeof status);
    text_add_bytes(&bytes, value.data, value.size);
    parts_add(content, name.data, bytes.data, bytes.size);
    free(name.data), free(bytes.data), free(value.data);
}

#define RECORD(content, question, function, ...)                                                   \
    do {                                                                                           \
        size_t size = 0;                                                                           \
        cl_int status = function(__VA_ARGS__, (question).name, 0, NULL, &size);                    \
        struct text value = {zeroed(size), .size = status ? 0 : size};                             \
        if (value.size)                                                                            \
            status = function(__VA_ARGS__, (question).name, size, value.data, NULL);               \
        add(content, question, status, value);                                                     \
    } while (0)

static void record_kernel(const cl_icd_dispatch *cl, cl_kernel kernel, struct text *content)
{
    struct text name;
    cl_uint count = 0;
    ASK(&name, cl->clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
    cl->clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    struct question question = {name.data, .name = CL_KERNEL_ATTRIBUTES};
    RECORD(content, question, cl->clGetKernelInfo, kernel);
    /* The answers for index `count` serve for every index that is out of range. */
    for (cl_uint index = 0; cl->clGetKernelArgInfo && index <= count; index++) {
        question.argument = index + 1;
        for (size_t i = 0; i < COUNT(OF_AN_ARGUMENT); i++) {
            question.name = OF_AN_ARGUMENT[i];
            RECORD(content, question, cl->clGetKernelArgInfo, kernel, index);
        }
    }
    free(name.data);
}

bool answers_record(const struct api *api, cl_program program, cl_device_id device,
                    bool has_kernels, struct text *content)
{
    const cl_icd_dispatch *cl = &api->core;
    cl_uint count = 0;
    for (size_t i = 0; i < COUNT(OF_A_BUILD); i++) {
        const struct question question = {"", .name = OF_A_BUILD[i]};
        RECORD(content, question, cl->clGetProgramBuildInfo, program, device);
    }
    if (has_kernels && cl->clCreateKernelsInProgram(program, 0, NULL, &count) != CL_SUCCESS)
        return false;
    cl_kernel *kernels = zeroed(count * sizeof(cl_kernel));
    bool ok = !count || cl->clCreateKernelsInProgram(program, count, kernels, NULL) == CL_SUCCESS;
    for (cl_uint i = 0; ok && i < count; i++) {
        record_kernel(cl, kernels[i], content);
        cl->clReleaseKernel(kernels[i]);
    }
    free(kernels);
    return ok;
}

void answers_read(const struct text *content, struct table *answers)
{
    for (struct part part = {0}; parts_next(content, &part);) {
        if (*part.name != PART_MARK || part.size < sizeof(cl_int))
            continue;
        struct kept_answer *kept = zeroed(sizeof *kept + part.size);
        kept->size = part.size - sizeof(cl_int);
        memcpy(kept->bytes, part.bytes, part.size);
        table_add(answers, &kept->node, table_key(part.name, strlen(part.name)));
    }
}

bool answers_give(const struct table *answers, struct question question, cl_int *status,
                  QUERY_PARAMETERS)
{
    struct text name = name_of(question);
    const struct kept_answer *kept = table_find(answers, table_key(name.data, name.size));
    free(name.data);
    if (!kept)
        return false;
    memcpy(status, kept->bytes, sizeof *status);
    if (!*status)
        *status = answer(kept->bytes + sizeof *status, kept->size, QUERY);
    return true;
}
