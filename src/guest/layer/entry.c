/* The layer's entry points. To a loader, the layer is a driver that has the runtime's platforms. */
#include "guest/layer/settings.h"
#include "guest/layer/stages.h"
#include "guest/layer/system.h"
#include "guest/layer/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PLATFORMS = 8 };

#define END_OF(function) (offsetof(cl_icd_dispatch, function) + sizeof(void *))

static void *(CL_API_CALL *get_address)(const char *name);
static clIcdGetPlatformIDsKHR_fn get_platforms; /* NULL if the runtime cannot be used */
static cl_platform_id first_platform;
static struct api top;

/* A runtime's dispatch table is only as long as its platform's OpenCL version requires. */
static size_t size_of_table(const cl_icd_dispatch *table)
{
    char version[256] = "";
    table->clGetPlatformInfo(first_platform, CL_PLATFORM_VERSION, sizeof version - 1, version,
                             NULL);
    unsigned number = text_version(version);
    return number >= 300   ? END_OF(clSetContextDestructorCallback)
           : number >= 210 ? END_OF(clSetDefaultDeviceCommandQueue)
           : number >= 200 ? END_OF(clGetKernelSubGroupInfoKHR)
                           : END_OF(clCreateFromGLTexture);
}

/* Looks up an extension function below all stages. If the runtime has the function and a stage
 * replaces it, this returns the stage's version. */
static void *CL_API_CALL find_function(cl_platform_id platform, const char *name)
{
    void *function = runtime.core.clGetExtensionFunctionAddressForPlatform(platform, name);
#define OURS(known, type)                                                                          \
    if (function && name && top.named.known && strcmp(name, #known) == 0)                          \
        return (void *)top.named.known;
    NAMED_FUNCTIONS(OURS)
    return function;
}

static cl_int CL_API_CALL get_platform_info(cl_platform_id platform, cl_platform_info name,
                                            QUERY_PARAMETERS)
{
    return name == LAYER_PLATFORM_DRIVER ? answer_string(settings.driver, QUERY)
                                         : top.core.clGetPlatformInfo(platform, name, QUERY);
}

static cl_int CL_API_CALL succeed(void)
{
    return CL_SUCCESS;
}

static bool take_over(cl_icd_dispatch *table)
{
    size_t size = size_of_table(table);
    if (!system_make_writable(table, size))
        return false;
    memcpy(&runtime.core, table, size);
#define LOOK_UP(name, type)                                                                        \
    runtime.named.name =                                                                           \
        (type)table->clGetExtensionFunctionAddressForPlatform(first_platform, #name);
    if (table->clGetExtensionFunctionAddressForPlatform) {
        NAMED_FUNCTIONS(LOOK_UP)
    }
    if (settings.cache.folder)
        cache_attach(&runtime);
    struct api bottom = runtime;
    REPLACE(bottom.core.clGetExtensionFunctionAddressForPlatform, find_function);
    top = stages_attach(bottom);
    cl_icd_dispatch ours = top.core;
    ours.clGetPlatformInfo = get_platform_info;
    /* An ICD 2.0 driver puts a tag in these two entries, and the loader then ignores its table.
     * Clear the tag, so that calls reach us. */
    if (ours.clGetPlatformIDs && (void *)ours.clGetPlatformIDs == (void *)ours.clUnloadCompiler) {
        ours.clGetPlatformIDs = clIcdGetPlatformIDsKHR;
        ours.clUnloadCompiler = succeed;
    }
    memcpy(table, &ours, size);
    return true;
}

/* Returns the reason for a failure, or NULL on success. */
static const char *open_runtime(void)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    if (!settings_read(system_own_path()))
        return "its settings cannot be read";
    void *library = system_open_library(settings.driver);
    if (!library)
        return system_error();
    *(void **)&get_address = system_symbol(library, "clGetExtensionFunctionAddress");
    clIcdGetPlatformIDsKHR_fn get =
        get_address ? (clIcdGetPlatformIDsKHR_fn)get_address("clIcdGetPlatformIDsKHR") : NULL;
    if (!get || get(0, NULL, &count) != CL_SUCCESS || !count || count > MOST_PLATFORMS ||
        get(count, platforms, NULL) != CL_SUCCESS)
        return "the runtime has no platform";
    first_platform = platforms[0];
    for (cl_uint i = 1; i < count; i++)
        if (*(void **)platforms[i] != *(void **)first_platform)
            return "the runtime has several dispatch tables";
    if (!take_over(*(cl_icd_dispatch **)first_platform))
        return "the runtime's dispatch table cannot be changed";
    get_platforms = get;
    return NULL;
}

static void start(void)
{
    const char *failure = open_runtime();
    if (failure)
        fprintf(stderr, "ocl-setup: %s offers no device: %s\n", system_own_path(), failure);
}

EXPORTED cl_int CL_API_CALL clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id *platforms,
                                                   cl_uint *num_platforms)
{
    system_once(start);
    if (!get_platforms && num_platforms)
        *num_platforms = 0;
    return get_platforms ? get_platforms(num_entries, platforms, num_platforms)
                         : CL_PLATFORM_NOT_FOUND_KHR;
}

EXPORTED cl_int CL_API_CALL clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                                              size_t param_value_size, void *param_value,
                                              size_t *param_value_size_ret)
{
    return get_platforms ? runtime.core.clGetPlatformInfo(platform, param_name, param_value_size,
                                                          param_value, param_value_size_ret)
                         : CL_INVALID_PLATFORM;
}

EXPORTED void *CL_API_CALL clGetExtensionFunctionAddress(const char *func_name)
{
    system_once(start);
    if (strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)clIcdGetPlatformIDsKHR;
    if (strcmp(func_name, "clGetPlatformInfo") == 0)
        return (void *)clGetPlatformInfo;
    if (!get_platforms || text_starts(func_name, "clIcd"))
        return NULL;
    return top.core.clGetExtensionFunctionAddressForPlatform
               ? top.core.clGetExtensionFunctionAddressForPlatform(first_platform, func_name)
               : get_address(func_name);
}
