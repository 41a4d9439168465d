/* The probe: a small program that uses OpenCL as the user's would.
 *
 *   probe c|c++ list                           platforms and devices
 *   probe c|c++ test LIBRARY PLATFORM INDEX    the compute check on one device
 *   probe c|c++ load LIBRARY                   one driver alone, with no loader
 */
#include "probe/child/child.h"

#include "probe/child/opencl.h"
#include "probe/child/report.h"
#include "probe/child/system.h"

#include <stdlib.h>
#include <string.h>

enum { MOST = 64, ICDL_VERSION = 2, ICDL_NAME = 3 };
typedef int32_t get_info(handle, uint32_t, size_t, void *, size_t *);

/* Every ICD object starts with its driver's dispatch table, whose second entry is a function. */
static const char *driver_of(handle platform)
{
    void **table = *(void ***)platform;
    const char *file = system_file_holding(table[1]);
    if (!file)
        file = system_file_holding(table);
    return file ? file : "";
}

/* Valid until the next call. */
static const char *text_of(get_info *get, handle object, uint32_t what)
{
    static char text[1 << 15];
    memset(text, 0, sizeof text);
    return get(object, what, sizeof text - 1, text, NULL) == 0 ? text : "";
}

static unsigned long long number_of(const struct opencl *cl, handle device, uint32_t what)
{
    uint64_t value = 0;
    return cl->GetDeviceInfo(device, what, sizeof value, &value, NULL) == 0 ? value : 0;
}

static bool open_loader(struct opencl *cl)
{
    void *loader = system_open(SYSTEM_LOADER, true);
    if (!loader) {
        report("no_loader", "%s", system_error());
        return false;
    }
#define BIND(result, name, parameters)                                                             \
    if (!(*(void **)&cl->name = system_symbol(loader, "cl" #name))) {                              \
        report("error", "%s", system_error());                                                     \
        return false;                                                                              \
    }
    OPENCL_FUNCTIONS(BIND)
#undef BIND
    const char *file = system_file_holding(*(void **)&cl->GetPlatformIDs);
    report("loader", "%s", file ? file : "");
    return true;
}

static void report_loader_name(const struct opencl *cl)
{
    int32_t (*get)(uint32_t, size_t, void *, size_t *) = NULL;
    char name[256] = "", version[64] = "";
    *(void **)&get = cl->GetExtensionFunctionAddress("clGetICDLoaderInfoOCLICD");
    if (get && get(ICDL_NAME, sizeof name - 1, name, NULL) == 0 &&
        get(ICDL_VERSION, sizeof version - 1, version, NULL) == 0)
        report("loader_name", "%s %s", name, version);
}

static void report_device(const struct opencl *cl, handle device)
{
    report("device", "%s", text_of(cl->GetDeviceInfo, device, CL_DEVICE_NAME));
    report("type", "%llu", number_of(cl, device, CL_DEVICE_TYPE));
    report("driver_version", "%s", text_of(cl->GetDeviceInfo, device, CL_DRIVER_VERSION));
    report("version", "%s", text_of(cl->GetDeviceInfo, device, CL_DEVICE_VERSION));
    report("extensions", "%s", text_of(cl->GetDeviceInfo, device, CL_DEVICE_EXTENSIONS));
    if (strstr(text_of(cl->GetDeviceInfo, device, CL_DEVICE_IL_VERSION), "SPIR-V"))
        report("feature", "spirv");
    if (number_of(cl, device, CL_DEVICE_IMAGE_SUPPORT))
        report("feature", "images");
    if (number_of(cl, device, CL_DEVICE_SVM_CAPABILITIES))
        report("feature", "svm");
}

/* Lists everything, or with `wanted` (library, platform, index) tests that one device. */
static void visit(const struct opencl *cl, char **wanted)
{
    handle platforms[MOST], devices[MOST];
    uint32_t platform_count = 0;
    if (cl->GetPlatformIDs(MOST, platforms, &platform_count) != 0)
        platform_count = 0;
    for (uint32_t p = 0; p < platform_count && p < MOST; p++) {
        const char *name = text_of(cl->GetPlatformInfo, platforms[p], CL_PLATFORM_NAME);
        if (wanted &&
            (strcmp(driver_of(platforms[p]), wanted[0]) != 0 || strcmp(name, wanted[1]) != 0))
            continue;
        report("platform", "%s", name);
        report("library", "%s", driver_of(platforms[p]));
        uint32_t count = 0;
        if (cl->GetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST, devices, &count) != 0)
            count = 0;
        for (uint32_t d = 0; d < count && d < MOST; d++) {
            if (!wanted) {
                report_device(cl, devices[d]);
            } else if (d == strtoul(wanted[2], NULL, 10)) {
                compute_check(cl, platforms[p], devices[d]);
                return;
            }
        }
    }
    if (wanted)
        report("absent", "%s", wanted[0]);
    else
        report_loader_name(cl);
}

static void load_alone(const char *library)
{
    void *driver = system_open(library, false);
    void *(*lookup)(const char *) = NULL;
    int32_t (*get_platforms)(uint32_t, handle *, uint32_t *) = NULL;
    if (!driver) {
        report("error", "%s", system_error());
        return;
    }
    *(void **)&lookup = system_symbol(driver, "clGetExtensionFunctionAddress");
    if (lookup)
        *(void **)&get_platforms = lookup("clIcdGetPlatformIDsKHR");
    uint32_t count = 0;
    if (!get_platforms)
        report("error", "it is not an OpenCL driver");
    else if (get_platforms(0, NULL, &count) != 0 || !count)
        report("error", "it offers no platform");
}

int probe_child(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    report_begin();
    /* A machine with no C++ library runs no C++ program either. */
    if (strcmp(argv[1], "c++") == 0 && !system_load_cxx()) {
        report("stage", "exiting");
        return 0;
    }
    struct opencl cl;
    report("stage", "loading drivers");
    if (argc == 4 && strcmp(argv[2], "load") == 0)
        load_alone(argv[3]);
    else if (open_loader(&cl))
        visit(&cl, argc == 6 ? argv + 3 : NULL);
    report("stage", "exiting");
    return 0;
}
