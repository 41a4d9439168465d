#include "guest/probe/capabilities.h"

#include "guest/probe/capability_kernels.h"
#include "guest/probe/kernels.h"
#include "guest/probe/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS = 8192, PIXELS = WORK_ITEMS / 4 };

/* One launch. A failure leaks its objects, since the process ends soon anyway. */
struct launch {
    const struct session *s;
    cl_kernel kernel;
    size_t items, group, words;
    uint32_t in[MOST_WORDS], out[MOST_WORDS];
};

/* 300 for "OpenCL 3.0 ..." or for "opencl>=3.0". */
static long version_in(const char *text)
{
    char *end = NULL;
    long major = strtol(text + strcspn(text, "0123456789"), &end, 10);
    return 100 * major + (*end == '.' ? 10 * strtol(end + 1, NULL, 10) : 0);
}

static long device_version(const struct session *s)
{
    char text[256] = "";
    s->cl->GetDeviceInfo(s->device, CL_DEVICE_VERSION, sizeof text - 1, text, NULL);
    return version_in(text);
}

static void *find_extension(const struct session *s, const char *name)
{
    __typeof__(clGetExtensionFunctionAddressForPlatform) *lookup =
        OPENCL_FIND(s->cl, clGetExtensionFunctionAddressForPlatform);
    void *function = lookup ? lookup(s->platform, name) : NULL;
    if (lookup && !function)
        report("error", "the driver has no %s", name);
    return function;
}
#define FIND_EXTENSION(s, name) ((name##_fn)find_extension(s, #name))

static cl_program program_from_spirv(const struct session *s)
{
    const struct opencl *cl = s->cl;
    __typeof__(clSetProgramSpecializationConstant) *specialize = NULL;
    long version = device_version(s);
    bool has_constants = version >= 220;
    uint32_t module[SPIRV_ROOM], step = 1;
    size_t words = capability_spirv(has_constants ? 7 : step, module);
    cl_int status = 0;
    clCreateProgramWithILKHR_fn create = version >= 210
                                             ? OPENCL_FIND(cl, clCreateProgramWithIL)
                                             : FIND_EXTENSION(s, clCreateProgramWithILKHR);
    if (!create)
        return NULL;
    cl_program program = create(s->context, module, words * sizeof *module, &status);
    bool ok = compute_called("clCreateProgramWithIL", status) &&
              (!has_constants ||
               ((specialize = OPENCL_FIND(cl, clSetProgramSpecializationConstant)) &&
                compute_called("clSetProgramSpecializationConstant",
                               specialize(program, SPIRV_STEP_ID, sizeof step, &step))));
    return ok && compute_build(s, program, "") ? program : NULL;
}

static cl_program program_from_source(const struct session *s, const struct capability *capability,
                                      const char *word)
{
    const char *source = capability_source(capability);
    long version = device_version(s);
    char options[64];
    cl_int status = 0;
    snprintf(options, sizeof options, "-DWANTED=%ld %s", version_in(word),
             !capability->newest_language || version < 200 ? ""
             : version < 300                               ? "-cl-std=CL2.0"
                                                           : "-cl-std=CL3.0");
    cl_program program = s->cl->CreateProgramWithSource(s->context, 1, &source, NULL, &status);
    return compute_called("clCreateProgramWithSource", status) && compute_build(s, program, options)
               ? program
               : NULL;
}

static bool start(struct launch *launch)
{
    const struct session *s = launch->s;
    return compute_called("clEnqueueNDRangeKernel",
                          s->cl->EnqueueNDRangeKernel(s->queue, launch->kernel, 1, NULL,
                                                      &launch->items, &launch->group, 0, NULL,
                                                      NULL));
}

static bool set_memory(const struct launch *launch, uint32_t index, cl_mem memory)
{
    return compute_called("clSetKernelArg", launch->s->cl->SetKernelArg(launch->kernel, index,
                                                                        sizeof(cl_mem), &memory));
}

static bool run_on_buffers(struct launch *launch)
{
    const struct opencl *cl = launch->s->cl;
    size_t size = launch->words * sizeof *launch->in;
    cl_mem buffer = NULL;
    for (uint32_t i = 0; i < 2; i++) {
        cl_int status = 0;
        buffer = cl->CreateBuffer(launch->s->context, CL_MEM_COPY_HOST_PTR, size,
                                  i ? launch->out : launch->in, &status);
        if (!compute_called("clCreateBuffer", status) || !set_memory(launch, i, buffer))
            return false;
    }
    /* Call clFinish before the read, since the queue may be SYCL's, which is out-of-order. */
    return start(launch) && compute_called("clFinish", cl->Finish(launch->s->queue)) &&
           compute_called("clEnqueueReadBuffer",
                          cl->EnqueueReadBuffer(launch->s->queue, buffer, true, 0, size,
                                                launch->out, 0, NULL, NULL));
}

static bool run_on_images(struct launch *launch, bool flat)
{
    const struct opencl *cl = launch->s->cl;
    __typeof__(clCreateImage) *create = OPENCL_FIND(cl, clCreateImage);
    __typeof__(clEnqueueReadImage) *read = create ? OPENCL_FIND(cl, clEnqueueReadImage) : NULL;
    const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT32};
    const size_t extent[] = {flat ? 16 : 4, 4, flat ? 1 : 4};
    const cl_image_desc shape = {flat ? CL_MEM_OBJECT_IMAGE2D : CL_MEM_OBJECT_IMAGE3D, extent[0],
                                 extent[1], .image_depth = extent[2]};
    cl_mem image = NULL;
    if (!create || !read)
        return false;
    for (uint32_t i = 0; i < 2; i++) {
        cl_int status = 0;
        image = create(launch->s->context,
                       CL_MEM_COPY_HOST_PTR | (i ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY), &format,
                       &shape, i ? launch->out : launch->in, &status);
        if (!compute_called("clCreateImage", status) || !set_memory(launch, i, image))
            return false;
    }
    launch->items = PIXELS;
    return start(launch) &&
           compute_called("clEnqueueReadImage", read(launch->s->queue, image, true, (size_t[3]){0},
                                                     extent, 0, 0, launch->out, 0, NULL, NULL));
}

/* Shared virtual memory and Intel's unified memory differ only in their functions. */
static bool run_on_pointers(struct launch *launch, bool unified)
{
    const struct session *s = launch->s;
    const struct opencl *cl = s->cl;
    __typeof__(clSVMAlloc) *allocate = NULL;
    clDeviceMemAllocINTEL_fn allocate_unified = NULL;
    clEnqueueMemcpyINTEL_fn copy = NULL;
    clSetKernelArgMemPointerINTEL_fn set = NULL;
    if (!(unified ? (allocate_unified = FIND_EXTENSION(s, clDeviceMemAllocINTEL)) &&
                        (copy = FIND_EXTENSION(s, clEnqueueMemcpyINTEL)) &&
                        (set = FIND_EXTENSION(s, clSetKernelArgMemPointerINTEL))
                  : (allocate = OPENCL_FIND(cl, clSVMAlloc)) &&
                        (copy = OPENCL_FIND(cl, clEnqueueSVMMemcpy)) &&
                        (set = OPENCL_FIND(cl, clSetKernelArgSVMPointer))))
        return false;
    size_t size = launch->words * sizeof *launch->in;
    void *memory = NULL;
    for (uint32_t i = 0; i < 2; i++) {
        memory = unified ? allocate_unified(s->context, s->device, NULL, size, 0, NULL)
                         : allocate(s->context, CL_MEM_READ_WRITE, size, 0);
        if (!compute_called("the allocation", memory ? 0 : -1) ||
            !compute_called(
                "the copy to the device",
                copy(s->queue, true, memory, i ? launch->out : launch->in, size, 0, NULL, NULL)) ||
            !compute_called("setting the argument", set(launch->kernel, i, memory)))
            return false;
    }
    return start(launch) &&
           compute_called("the copy from the device",
                          copy(s->queue, true, launch->out, memory, size, 0, NULL, NULL));
}

static bool run(struct launch *launch, const struct capability *capability)
{
    launch->group = compute_group(launch->s, launch->kernel,
                                  capability->largest_group ? MOST_WORDS : LARGEST_GROUP);
    launch->words = launch->items = launch->group > WORK_ITEMS ? launch->group : WORK_ITEMS;
    for (uint32_t i = 0; i < launch->words; i++) {
        launch->in[i] = (i * 7 + 3) % 1000; /* a half holds these exactly */
        launch->out[i] = 0;
    }
    switch (capability->arguments) {
    case IMAGES_2D:
    case IMAGES_3D:
        return run_on_images(launch, capability->arguments == IMAGES_2D);
    case SHARED_VIRTUAL:
    case UNIFIED:
        return run_on_pointers(launch, capability->arguments == UNIFIED);
    default:
        return run_on_buffers(launch);
    }
}

void capability_test(const struct session *s, const char *word)
{
    static struct launch launch;
    const struct capability *capability = capability_find(word);
    cl_int status = 0;
    if (!capability) {
        report("unexercised", "%s", word);
        return;
    }
    report("test", "%s", word);
    report("stage", "running the kernel for %s", word);
    cl_program program = capability->arguments == SPIRV ? program_from_spirv(s)
                                                        : program_from_source(s, capability, word);
    if (!program)
        return;
    launch.s = s;
    launch.kernel = s->cl->CreateKernel(program, "capability", &status);
    if (!compute_called("clCreateKernel", status) || !run(&launch, capability))
        return;
    s->cl->ReleaseKernel(launch.kernel);
    s->cl->ReleaseProgram(program);
    for (size_t i = 0; i < launch.words; i++) {
        if (launch.out[i] == launch.in[i] + 1)
            continue;
        report("wrong", "the kernel gave a wrong result at index %zu: expected %u, got %u", i,
               launch.in[i] + 1, launch.out[i]);
        return;
    }
    report("pass", "%s", word);
}
