#include "guest/level_zero/opencl.h"

#include "like/layer_names.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PLATFORMS = 32 };

struct opencl cl;

uint64_t opencl_number(cl_device_info name)
{
    uint64_t number = 0;
    return cl.GetDeviceInfo(cl.device, name, sizeof number, &number, NULL) ? 0 : number;
}

char *opencl_text(cl_device_info name)
{
    size_t size = 0;
    if (cl.GetDeviceInfo(cl.device, name, 0, NULL, &size))
        size = 0;
    char *text = zeroed(size + 1, 1);
    if (size)
        cl.GetDeviceInfo(cl.device, name, size, text, NULL);
    return text;
}

bool opencl_has(const char *extension)
{
    char *list = opencl_text(CL_DEVICE_EXTENSIONS), *rest = list, *word = NULL;
    while ((word = strsep(&rest, " ")) && strcmp(word, extension) != 0)
        continue;
    bool found = word;
    free(list);
    return found;
}

/* Returns why the loader cannot be used, or NULL. */
static const char *open_loader(void)
{
    void *loader = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_NODELETE);
    if (!loader)
        return dlerror();
#define BIND(name)                                                                                 \
    if (!(*(void **)&cl.name = dlsym(loader, "cl" #name)))                                         \
        return "the OpenCL loader lacks cl" #name;
    LOADER_FUNCTIONS(BIND)
#undef BIND
    return NULL;
}

/* Makes the context on `cl.device`. Returns why the device cannot be used, or NULL. */
static const char *open_platform(cl_platform_id platform)
{
    char *languages = opencl_text(CL_DEVICE_IL_VERSION);
    bool takes_spirv = strstr(languages, "SPIR-V");
    free(languages);
    if (!takes_spirv)
        return "the OpenCL device takes no SPIR-V";
    if (!opencl_has("cl_intel_unified_shared_memory"))
        return "the OpenCL device has no unified shared memory";
#define BIND(name)                                                                                 \
    if (!(*(void **)&cl.name = cl.GetExtensionFunctionAddressForPlatform(platform, #name)))        \
        return "the OpenCL runtime lacks " #name;
    USM_FUNCTIONS(BIND)
    *(void **)&cl.find_variable = cl.GetExtensionFunctionAddressForPlatform(
        platform, "clGetDeviceGlobalVariablePointerINTEL");
    cl.context = cl.CreateContext(NULL, 1, &cl.device, NULL, NULL, NULL);
    return cl.context ? NULL : "the OpenCL runtime cannot create a context";
}

/* On the platform that is named, a device of any type will do, since --like shows the CPU as a
 * GPU. */
static const char *find_device(const char *wanted)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    const char *problem = wanted ? "there is no such OpenCL platform" : "OpenCL has no CPU device";
    if (cl.GetPlatformIDs(MOST_PLATFORMS, platforms, &count))
        count = 0;
    for (cl_uint i = 0; problem && i < count && i < MOST_PLATFORMS; i++) {
        char name[256] = "";
        cl.GetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
        if ((!wanted || strcmp(name, wanted) == 0) &&
            !cl.GetDeviceIDs(platforms[i], wanted ? CL_DEVICE_TYPE_ALL : CL_DEVICE_TYPE_CPU, 1,
                             &cl.device, NULL))
            problem = open_platform(platforms[i]);
    }
    return problem;
}

static void start(void)
{
    const char *wanted = getenv(LEVEL_ZERO_PLATFORM_VARIABLE), *problem = open_loader();
    if (wanted && !*wanted)
        wanted = NULL;
    if (!problem)
        problem = find_device(wanted);
    if (problem)
        say("no device%s%s: %s", wanted ? " on " : "", wanted ? wanted : "", problem);
}

bool opencl_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return cl.context;
}

cl_command_queue opencl_queue(cl_int *status)
{
    return cl.CreateCommandQueue(cl.context, cl.device, CL_QUEUE_PROFILING_ENABLE, status);
}

static cl_command_queue own_queue;

static void make_own_queue(void)
{
    own_queue = opencl_queue(NULL);
}

cl_command_queue opencl_own_queue(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_own_queue);
    return own_queue;
}

/* Not every runtime has clGetDeviceAndHostTimer. */
cl_int opencl_now(uint64_t *time)
{
    cl_event event = NULL;
    cl_int status = cl.EnqueueMarkerWithWaitList(opencl_own_queue(), 0, NULL, &event);
    if (status)
        return status;
    if (!(status = cl.WaitForEvents(1, &event)))
        status =
            cl.GetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof *time, time, NULL);
    cl.ReleaseEvent(event);
    return status;
}

ze_result_t opencl_result(cl_int status)
{
    switch (status) {
    case CL_SUCCESS:
        return ZE_RESULT_SUCCESS;
    case CL_OUT_OF_HOST_MEMORY:
        return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    case CL_OUT_OF_RESOURCES:
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
        return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    case CL_INVALID_BUFFER_SIZE:
        return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
    case CL_MEM_COPY_OVERLAP:
        return ZE_RESULT_ERROR_OVERLAPPING_REGIONS;
    case CL_INVALID_KERNEL_NAME:
        return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
    case CL_INVALID_ARG_SIZE:
        return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE;
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
        return ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
    case CL_INVALID_GLOBAL_WORK_SIZE:
    case CL_INVALID_GLOBAL_OFFSET:
        return ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION;
    case CL_INVALID_VALUE:
    case CL_INVALID_ARG_VALUE:
    case CL_INVALID_KERNEL_ARGS:
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    default:
        return ZE_RESULT_ERROR_UNKNOWN;
    }
}
