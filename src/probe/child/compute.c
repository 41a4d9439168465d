/* Builds the kernels as one program, runs each, and compares its output with the host's. */
#include "probe/child/kernels.h"
#include "probe/child/opencl.h"
#include "probe/child/report.h"

#include <string.h>

struct session {
    const struct opencl *cl;
    handle device, context, queue, program;
};

static bool called(const char *function, int32_t status)
{
    if (status != 0)
        report("error", "%s failed with error %d", function, status);
    return status == 0;
}

static bool build(struct session *s, handle platform, const char **sources, uint32_t count)
{
    const struct opencl *cl = s->cl;
    const intptr_t properties[] = {CL_CONTEXT_PLATFORM, (intptr_t)platform, 0};
    int32_t status = 0;
    report("test", "build");
    report("stage", "creating a context");
    s->context = cl->CreateContext(properties, 1, &s->device, NULL, NULL, &status);
    if (!called("clCreateContext", status))
        return false;
    s->queue = cl->CreateCommandQueue(s->context, s->device, 0, &status);
    if (!called("clCreateCommandQueue", status))
        return false;
    report("stage", "building the kernels");
    s->program = cl->CreateProgramWithSource(s->context, count, sources, NULL, &status);
    if (!called("clCreateProgramWithSource", status))
        return false;
    status = cl->BuildProgram(s->program, 1, &s->device, "", NULL, NULL);
    if (status != 0) {
        static char log[1 << 20];
        cl->GetProgramBuildInfo(s->program, s->device, CL_PROGRAM_BUILD_LOG, sizeof log - 1, log,
                                NULL);
        report("error", "the kernels do not build (error %d):\n%.1000s", status, log);
        return false;
    }
    report("pass", "build");
    return true;
}

static bool execute(const struct session *s, const char *name, union data *data[2], size_t *group)
{
    const struct opencl *cl = s->cl;
    int32_t status = 0;
    handle buffers[2] = {0}, kernel = cl->CreateKernel(s->program, name, &status);
    if (!called("clCreateKernel", status))
        return false;
    size_t items = WORK_ITEMS, limit = LARGEST_GROUP;
    cl->GetKernelWorkGroupInfo(kernel, s->device, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit,
                               NULL);
    for (*group = LARGEST_GROUP; *group > limit && *group > 1;)
        *group /= 2;
    bool ok = true;
    for (uint32_t i = 0; ok && i < 2; i++) {
        buffers[i] =
            cl->CreateBuffer(s->context, CL_MEM_COPY_HOST_PTR, sizeof **data, data[i], &status);
        ok = called("clCreateBuffer", status) &&
             called("clSetKernelArg", cl->SetKernelArg(kernel, i, sizeof(handle), &buffers[i]));
    }
    ok = ok &&
         called("clEnqueueNDRangeKernel", cl->EnqueueNDRangeKernel(s->queue, kernel, 1, NULL,
                                                                   &items, group, 0, NULL, NULL)) &&
         called("clEnqueueReadBuffer",
                cl->EnqueueReadBuffer(s->queue, buffers[1], true, 0, sizeof **data, data[1], 0,
                                      NULL, NULL)) &&
         called("clFinish", cl->Finish(s->queue));
    for (size_t i = 0; i < 2; i++)
        if (buffers[i])
            cl->ReleaseMemObject(buffers[i]);
    cl->ReleaseKernel(kernel);
    return ok;
}

static void run(const struct session *s, const struct kernel *kernel)
{
    static union data input, output;
    char why[256] = "";
    size_t group = 1;
    report("test", "%s", kernel->name);
    report("stage", "running kernel %s", kernel->name);
    memset(&output, 0, sizeof output);
    kernel->fill(&input);
    if (!execute(s, kernel->name, (union data *[]){&input, &output}, &group))
        return;
    uint32_t any = 0;
    for (size_t i = 0; i < sizeof output.words / sizeof *output.words; i++)
        any |= output.words[i];
    if (!any)
        report("zeros", "kernel %s returned only zeros, though every call succeeded", kernel->name);
    else if (!kernel->verify(&input, &output, group, why, sizeof why))
        report("wrong", "kernel %s gave a wrong result for %s", kernel->name, why);
    else
        report("pass", "%s", kernel->name);
}

void compute_check(const struct opencl *cl, handle platform, handle device)
{
    static char extensions[1 << 15];
    cl->GetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof extensions - 1, extensions, NULL);
    const struct kernel *chosen[KERNEL_COUNT];
    const char *sources[KERNEL_COUNT];
    uint32_t count = 0;
    for (size_t i = 0; i < KERNEL_COUNT; i++) {
        if (KERNELS[i].extension && !strstr(extensions, KERNELS[i].extension))
            continue;
        chosen[count] = &KERNELS[i];
        sources[count++] = KERNELS[i].source;
    }
    struct session s = {.cl = cl, .device = device};
    if (!build(&s, platform, sources, count))
        return;
    for (size_t i = 0; i < count; i++)
        run(&s, chosen[i]);
    report("stage", "releasing the context");
    cl->ReleaseProgram(s.program);
    cl->ReleaseCommandQueue(s.queue);
    cl->ReleaseContext(s.context);
}
