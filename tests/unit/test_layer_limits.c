/* The stages that report and refuse as a GPU does, and the one that counts kernels. */
#include "expect.h"
#include "guest/layer/text.h"
#include "layer/bench.h"
#include "like/layer_names.h"

#include <stdlib.h>

#define LIMITS                                                                                     \
    "CL_DEVICE_MAX_WORK_GROUP_SIZE=64\nCL_DEVICE_MAX_WORK_ITEM_SIZES=64 64 8\n"                    \
    "CL_DEVICE_LOCAL_MEM_SIZE=100\nCL_DEVICE_MAX_MEM_ALLOC_SIZE=1000\n"                            \
    "CL_DEVICE_GLOBAL_MEM_SIZE=1500\nCL_DEVICE_QUEUE_ON_HOST_PROPERTIES=2\n"                       \
    "CL_DEVICE_MEM_BASE_ADDR_ALIGN=1024\n" SETTING_ALLOWS "CL_DEVICE_MEM_BASE_ADDR_ALIGN=512\n"
#define SOURCE "kernel void f(global int *v, local int *w) { int i = 0; v[i] = i * i; }"

static cl_int status;

/* These extend the fake driver, and keep what reaches it. */
static cl_icd_dispatch fake;
static struct text given_source, given_options;
static size_t given_group;

static cl_int device_info(cl_device_id id, cl_device_info name, QUERY_PARAMETERS)
{
    return name == CL_DEVICE_MAX_WORK_GROUP_SIZE ? ANSWER(size_t, 4096)
           : name == CL_DEVICE_LOCAL_MEM_SIZE    ? ANSWER(cl_ulong, 50)
                                                 : fake.clGetDeviceInfo(id, name, QUERY);
}

static cl_int context_info(cl_context id, cl_context_info name, QUERY_PARAMETERS)
{
    return id && name == CL_CONTEXT_DEVICES ? ANSWER(cl_device_id, device) : CL_INVALID_VALUE;
}

static cl_int program_info(cl_program id, cl_program_info name, QUERY_PARAMETERS)
{
    return id && name == CL_PROGRAM_KERNEL_NAMES ? answer_string("f;idle", QUERY)
                                                 : ANSWER(cl_device_id, device);
}

static cl_int kernel_info(cl_kernel id, cl_kernel_info name, QUERY_PARAMETERS)
{
    return name == CL_KERNEL_NUM_ARGS ? ANSWER(cl_uint, 2) : fake.clGetKernelInfo(id, name, QUERY);
}

static cl_int build_info(cl_program id, cl_device_id of, cl_program_build_info name,
                         QUERY_PARAMETERS)
{
    return name == CL_PROGRAM_BUILD_STATUS ? ANSWER(cl_build_status, CL_BUILD_SUCCESS)
                                           : fake.clGetProgramBuildInfo(id, of, name, QUERY);
}

static cl_program create_program(cl_context id, cl_uint count, const char **strings,
                                 const size_t *lengths, cl_int *errcode_ret)
{
    given_source.size = 0;
    text_add_source(&given_source, count, strings, lengths);
    return fake.clCreateProgramWithSource(id, count, strings, lengths, errcode_ret);
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */
static cl_int build_program(cl_program id, cl_uint count, const cl_device_id *devices,
                            const char *options, program_callback notify, void *data)
{
    given_options.size = 0;
    text_add(&given_options, "%s", options);
    return CL_SUCCESS;
}

static cl_int compile_program(cl_program id, cl_uint count, const cl_device_id *devices,
                              const char *options, cl_uint header_count, const cl_program *headers,
                              const char **names, program_callback notify, void *data)
{
    return CL_SUCCESS;
}

static cl_int set_argument(cl_kernel id, cl_uint index, size_t size, const void *value)
{
    return CL_SUCCESS;
}

static cl_int enqueue_kernel(cl_command_queue in, cl_kernel id, cl_uint dimensions,
                             const size_t *offset, const size_t *global, const size_t *local,
                             EVENT_PARAMETERS)
{
    given_group = *local;
    return CL_SUCCESS;
}
/* NOLINTEND(misc-unused-parameters) */
#pragma GCC diagnostic pop

static void extend_driver(cl_icd_dispatch *driver)
{
    fake = *driver;
    driver->clGetDeviceInfo = device_info;
    driver->clGetContextInfo = context_info;
    driver->clGetProgramInfo = program_info;
    driver->clGetKernelInfo = kernel_info;
    driver->clGetProgramBuildInfo = build_info;
    driver->clCreateProgramWithSource = create_program;
    driver->clBuildProgram = build_program;
    driver->clCompileProgram = compile_program;
    driver->clSetKernelArg = set_argument;
    driver->clEnqueueNDRangeKernel = enqueue_kernel;
}

static bool device_says(cl_device_info name, const char *wanted)
{
    char text[1000] = "";
    return !cl.clGetDeviceInfo(device, name, sizeof text, text, NULL) && strcmp(text, wanted) == 0;
}

static uint64_t device_number(cl_device_info name)
{
    uint64_t number = 0;
    status = cl.clGetDeviceInfo(device, name, sizeof number, &number, NULL);
    return number;
}

static bool found(enum entry_type type, enum finding_kind kind, const char *subject,
                  const char *words)
{
    const struct record_entry *entry = bench_entry(subject, words);
    return entry && entry->type == type && entry->kind == kind;
}

static void queries(void)
{
    cl_uint count = 0;
    EXPECT(!cl.clGetDeviceIDs(NULL, CL_DEVICE_TYPE_GPU, 0, NULL, &count) && count == 1);
    EXPECT(cl.clGetDeviceIDs(NULL, CL_DEVICE_TYPE_CPU, 0, NULL, &count) == CL_DEVICE_NOT_FOUND);
    EXPECT(device_number(CL_DEVICE_TYPE) == CL_DEVICE_TYPE_GPU);
    EXPECT(device_says(CL_DEVICE_NAME, "Fake device like Card"));
    EXPECT(device_says(CL_DEVICE_VERSION, "OpenCL 1.2 fake"));
    EXPECT(device_says(CL_DEVICE_EXTENSIONS, "cl_khr_icd"));
    EXPECT(device_number(CL_DEVICE_MAX_WORK_GROUP_SIZE) == 64);
    EXPECT(device_number(CL_DEVICE_LOCAL_MEM_SIZE) == 50);
    EXPECT(cl.clGetDeviceInfo(device, CL_DEVICE_NAME, 3, (char[3]){0}, NULL) == CL_INVALID_VALUE);
}

static void features(void)
{
    EXPECT(!cl.clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                                    &status) &&
           status == CL_INVALID_QUEUE_PROPERTIES);
    EXPECT(found(ENTRY_REFUSAL, KIND_FEATURE, "clCreateCommandQueue", "out-of-order"));
    EXPECT(!cl.clCreateCommandQueueWithProperties(context, device, NULL, &status) &&
           status == CL_INVALID_OPERATION);
    EXPECT(!cl.clCreatePipe);
}

static cl_mem part_at(cl_mem buffer, size_t offset)
{
    return cl.clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                &(cl_buffer_region){offset, 1}, &status);
}

static void sizes(void)
{
    EXPECT(!cl.clCreateBuffer(context, 0, 1001, NULL, &status) && status == CL_INVALID_BUFFER_SIZE);
    EXPECT(found(ENTRY_REFUSAL, KIND_MEMORY_SIZE, "clCreateBuffer", "1001"));
    cl_mem buffer = cl.clCreateBuffer(context, 0, 1000, NULL, NULL);
    EXPECT(!cl.clCreateBuffer(context, 0, 501, NULL, &status) &&
           status == CL_MEM_OBJECT_ALLOCATION_FAILURE);
    cl.clReleaseMemObject(part_at(buffer, 128));
    EXPECT(!status && !bench_entry("clCreateSubBuffer", ""));
    cl.clReleaseMemObject(part_at(buffer, 64));
    EXPECT(!status && found(ENTRY_WARNING, KIND_ALIGNMENT, "clCreateSubBuffer", "is 64"));
    EXPECT(!part_at(buffer, 32) && status == CL_MISALIGNED_SUB_BUFFER_OFFSET);
    cl.clReleaseMemObject(buffer);
    cl.clReleaseMemObject(cl.clCreateBuffer(context, 0, 1000, NULL, &status));
    EXPECT(!status);
}

static cl_program built(const char *source, const char *options)
{
    cl_program program = cl.clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    status = cl.clBuildProgram(program, 0, NULL, options, NULL, NULL);
    return program;
}

static void builds(void)
{
    static const char ASKS[] = "#ifdef cl_khr_fp64\n#endif\n";
    char text[1000] = "";
    cl_build_status state = 0;
    cl_program program = built(ASKS, "-DX");
    EXPECT(!status && text_has_word(given_options.data, "-DX"));
    EXPECT(text_has_word(given_options.data, "-cl-std=CL1.2"));
    EXPECT(text_has_word(given_options.data, "-cl-single-precision-constant"));
    EXPECT(strstr(given_options.data, "cl_khr_fp64"));
    EXPECT(strstr(given_source.data, "#undef cl_khr_fp64\n"));
    EXPECT(strstr(given_source.data, "\n#line 1\n#ifdef cl_khr_fp64"));
    cl.clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof text, text, NULL);
    EXPECT(strcmp(text, ASKS) == 0);
    cl.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, sizeof text, text, NULL);
    EXPECT(strcmp(text, "-DX") == 0);
    cl.clReleaseProgram(program);

    program = built(SOURCE, "-cl-std=CL2.0");
    cl.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof state, &state, NULL);
    EXPECT(status == CL_BUILD_PROGRAM_FAILURE && state == CL_BUILD_ERROR);
    EXPECT(found(ENTRY_REFUSAL, KIND_LANGUAGE, "clBuildProgram", "a newer OpenCL C"));
    cl.clReleaseProgram(program);

    /* Under AddressSanitizer, a read past the end of one of these fails the test. */
    static const char WHOLE[] = "-D X -I . -cl-std=CL3.0";
    for (size_t length = 0; length < sizeof WHOLE; length++) {
        char *options = strndup(WHOLE, length);
        cl.clReleaseProgram(built(SOURCE, options));
        free(options);
    }
}

static cl_int launch(cl_kernel kernel, size_t items, size_t group)
{
    return cl.clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, group ? &group : NULL, 0, NULL,
                                     NULL);
}

static void launches(void)
{
    size_t largest = 0;
    const size_t deep[] = {1, 1, 16};
    cl_program program = built(SOURCE, NULL);
    cl_kernel kernel = cl.clCreateKernel(program, "f", NULL);
    cl.clReleaseProgram(program);
    cl.clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof largest, &largest,
                                NULL);
    EXPECT(largest == 64 && !launch(kernel, 128, 64));
    EXPECT(!launch(kernel, 300, 0) && given_group == 60);
    EXPECT(launch(kernel, 128, 128) == CL_INVALID_WORK_GROUP_SIZE);
    EXPECT(found(ENTRY_REFUSAL, KIND_WORK_GROUP_SIZE, "f", "is 128"));
    EXPECT(cl.clEnqueueNDRangeKernel(queue, kernel, 3, NULL, deep, deep, 0, NULL, NULL) ==
           CL_INVALID_WORK_ITEM_SIZE);
    cl.clSetKernelArg(kernel, 1, 101, NULL);
    EXPECT(launch(kernel, 1, 1) == CL_OUT_OF_RESOURCES);
    EXPECT(found(ENTRY_REFUSAL, KIND_LOCAL_MEMORY, "f", "is 101"));
    cl.clSetKernelArg(kernel, 1, 100, NULL);
    EXPECT(!launch(kernel, 1, 1));
    cl.clReleaseKernel(kernel);

    const struct record_entry *entry = bench_entry("f", "");
    EXPECT(entry && entry->type == ENTRY_KERNEL && entry->count == 3);
    entry = bench_entry("idle", "");
    EXPECT(entry && entry->type == ENTRY_KERNEL && entry->count == 0);
}

int main(void)
{
    extend_driver(bench_driver());
    bench_start(BENCH_GPU LIMITS);
    queries();
    features();
    sizes();
    builds();
    launches();
    EXPECT(bench_stop());
    return failures != 0;
}
