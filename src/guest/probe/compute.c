/* Builds the kernels as one program, runs each, and compares its output with the host's. */
#include "guest/probe/compute.h"
#include "guest/probe/capabilities.h"
#include "guest/probe/kernels.h"
#include "guest/probe/like.h"
#include "guest/probe/lookup.h"
#include "guest/probe/report.h"

#include <string.h>

bool compute_called(const char *function, cl_int status)
{
    if (status != 0)
        report("error", "%s failed with error %d", function, status);
    return status == 0;
}

bool compute_build(const struct session *s, cl_program program, const char *options)
{
    static char log[1 << 20];
    cl_device_id device = s->device;
    cl_int status = s->cl->BuildProgram(program, 1, &device, options, NULL, NULL);
    if (status == 0)
        return true;
    s->cl->GetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log - 1, log, NULL);
    report("error", "the kernels do not build (error %d):\n%.1000s", status, log);
    return false;
}

size_t compute_group(const struct session *s, cl_kernel kernel, size_t most)
{
    size_t limit = most, sizes[8] = {most};
    s->cl->GetKernelWorkGroupInfo(kernel, s->device, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit,
                                  &limit, NULL);
    s->cl->GetDeviceInfo(s->device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sizes, sizes, NULL);
    while ((most > limit || most > sizes[0]) && most > 1)
        most /= 2;
    return most;
}

static struct tolerance tolerance_of(const struct session *s, const char *extensions)
{
    char profile[64] = "";
    cl_device_fp_config floats = CL_FP_ROUND_TO_NEAREST;
    s->cl->GetDeviceInfo(s->device, CL_DEVICE_PROFILE, sizeof profile - 1, profile, NULL);
    if (strcmp(profile, "EMBEDDED_PROFILE") != 0)
        return (struct tolerance){0};
    s->cl->GetDeviceInfo(s->device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof floats, &floats, NULL);
    return (struct tolerance){.embedded = true,
                              .truncates = !(floats & CL_FP_ROUND_TO_NEAREST),
                              .no_long = !strstr(extensions, "cles_khr_int64")};
}

static cl_program build(struct session *s, const char **sources, uint32_t count,
                        const char *options)
{
    const struct opencl *cl = s->cl;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)s->platform, 0};
    cl_int status = 0;
    report("test", "build");
    report("stage", "creating a context");
    s->context = cl->CreateContext(properties, 1, &s->device, NULL, NULL, &status);
    if (!compute_called("clCreateContext", status))
        return NULL;
    s->queue = cl->CreateCommandQueue(s->context, s->device, 0, &status);
    if (!compute_called("clCreateCommandQueue", status))
        return NULL;
    report("stage", "building the kernels");
    cl_program program = cl->CreateProgramWithSource(s->context, count, sources, NULL, &status);
    if (!compute_called("clCreateProgramWithSource", status) || !compute_build(s, program, options))
        return NULL;
    report("pass", "build");
    return program;
}

static bool execute(const struct session *s, cl_program program, const char *name,
                    union data *data[2], size_t *group)
{
    const struct opencl *cl = s->cl;
    cl_int status = 0;
    cl_mem buffers[2] = {0};
    cl_kernel kernel = cl->CreateKernel(program, name, &status);
    if (!compute_called("clCreateKernel", status))
        return false;
    size_t items = WORK_ITEMS;
    *group = compute_group(s, kernel, LARGEST_GROUP);
    bool ok = true;
    for (uint32_t i = 0; ok && i < 2; i++) {
        buffers[i] =
            cl->CreateBuffer(s->context, CL_MEM_COPY_HOST_PTR, sizeof **data, data[i], &status);
        ok = compute_called("clCreateBuffer", status) &&
             compute_called("clSetKernelArg",
                            cl->SetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    }
    ok = ok &&
         compute_called(
             "clEnqueueNDRangeKernel",
             cl->EnqueueNDRangeKernel(s->queue, kernel, 1, NULL, &items, group, 0, NULL, NULL)) &&
         compute_called("clEnqueueReadBuffer",
                        cl->EnqueueReadBuffer(s->queue, buffers[1], true, 0, sizeof **data, data[1],
                                              0, NULL, NULL)) &&
         compute_called("clFinish", cl->Finish(s->queue));
    for (size_t i = 0; i < 2; i++)
        if (buffers[i])
            cl->ReleaseMemObject(buffers[i]);
    cl->ReleaseKernel(kernel);
    return ok;
}

static void run(const struct session *s, cl_program program, const struct kernel *kernel,
                struct tolerance tolerance)
{
    static union data input, output;
    char why[256] = "";

    report("test", "%s", kernel->name);
    report("stage", "running kernel %s", kernel->name);
    memset(&output, 0, sizeof output);
    kernel->fill(&input);
    if (!execute(s, program, kernel->name, (union data *[]){&input, &output}, &tolerance.group))
        return;
    uint32_t any = 0;
    for (size_t i = 0; i < sizeof output.words / sizeof *output.words; i++)
        any |= output.words[i];
    if (!any)
        report("zeros", "kernel %s returned only zeros, though every call succeeded", kernel->name);
    else if (!kernel->verify(&input, &output, &tolerance, why, sizeof why))
        report("wrong", "kernel %s gave a wrong result for %s", kernel->name, why);
    else
        report("pass", "%s", kernel->name);
}

void compute_check(const struct opencl *cl, cl_platform_id platform, cl_device_id device,
                   char **capabilities)
{
    static char extensions[1 << 15];
    cl->GetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof extensions - 1, extensions, NULL);
    const struct kernel *chosen[KERNEL_COUNT];
    const char *sources[KERNEL_COUNT];
    uint32_t count = 0;
    bool only_stack = *capabilities && strcmp(*capabilities, STACK_CAPABILITY) == 0;
    for (size_t i = 0; i < (only_stack ? 1 : KERNEL_COUNT); i++) {
        if (KERNELS[i].extension && !strstr(extensions, KERNELS[i].extension))
            continue;
        chosen[count] = &KERNELS[i];
        sources[count++] = KERNELS[i].source;
    }
    struct session s = {cl, platform, .device = device};
    struct tolerance tolerance = tolerance_of(&s, extensions);
    cl_program program = build(&s, sources, count, tolerance.no_long ? "-DNO_LONG" : "");
    if (!program)
        return;
    for (size_t i = 0; i < count && !only_stack; i++)
        run(&s, program, chosen[i], tolerance);
    for (; *capabilities; capabilities++)
        if (strcmp(*capabilities, LIKE_CAPABILITY) == 0)
            like_test(&s);
        else
            capability_test(&s, *capabilities);
    if (!only_stack)
        lookup_test(&s);
    report("stage", "releasing the context");
    cl->ReleaseProgram(program);
    cl->ReleaseCommandQueue(s.queue);
    cl->ReleaseContext(s.context);
}
