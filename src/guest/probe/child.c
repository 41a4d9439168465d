/* The probe: a small program that uses OpenCL as the user's would.
 *
 *   probe [OPTION FILE]... c|c++ list                      platforms and devices
 *   probe [OPTION FILE]... c|c++ test LIBRARY PLATFORM INDEX [CAPABILITY]...
 *                                                          the compute check on one device
 *   probe [OPTION FILE]... c|c++ sycl LIBSYCL [ADAPTER]... SYCL's adapters and devices
 *   probe [OPTION FILE]... c|c++ level-zero LOADER [NAME]  Level Zero's drivers and devices
 *
 * --preload loads a library that the user's program links to, and --open one that it opens later.
 * --loader replaces the usual loader. With --driver there is no loader: the probe starts each such
 * driver itself, and queries the last. */
#include "guest/probe/child.h"

#include "guest/probe/compute.h"
#include "guest/probe/like.h"
#include "guest/probe/opencl.h"
#include "guest/probe/report.h"
#include "guest/probe/stacks.h"
#include "guest/probe/system.h"
#include "like/layer_names.h"

#include <stdlib.h>
#include <string.h>

enum { MOST = 64, ICDL_VERSION = 2, ICDL_NAME = 3 };

static const char *file_of(cl_platform_id platform)
{
    const cl_icd_dispatch *table = opencl_table_of(platform);
    const char *file = system_file_holding((const void *)table->clGetPlatformInfo);
    if (!file)
        file = system_file_holding(table);
    return file ? file : "";
}

/* The answer to a query, which is valid until the next one. */
static char answer[1 << 15];
#define TEXT_OF(query, object, name)                                                               \
    ((query)(object, name, sizeof answer - 1, memset(answer, 0, sizeof answer), NULL) ? "" : answer)

static bool has_layer(cl_platform_id platform)
{
    return strstr(file_of(platform), LAYER_MARK);
}

static const char *driver_of(const struct opencl *cl, cl_platform_id platform)
{
    return has_layer(platform) ? TEXT_OF(cl->GetPlatformInfo, platform, LAYER_PLATFORM_DRIVER)
                               : file_of(platform);
}

static unsigned long long number_of(const struct opencl *cl, cl_device_id device,
                                    cl_device_info what)
{
    uint64_t value = 0;
    return cl->GetDeviceInfo(device, what, sizeof value, &value, NULL) == 0 ? value : 0;
}

struct platforms {
    cl_platform_id items[MOST];
    uint32_t count;
};

static bool open_loader(const char *name, struct opencl *cl, struct platforms *platforms)
{
    void *loader = system_open(name, true);
    if (!loader) {
        report("no_loader", "%s", system_error());
        return false;
    }
#define BIND(name)                                                                                 \
    if (!(*(void **)&cl->name = system_linked_symbol(loader, "cl" #name))) {                       \
        report("error", "%s", system_error());                                                     \
        return false;                                                                              \
    }
    OPENCL_FUNCTIONS(BIND)
#undef BIND
    cl->loader = loader;
    void *own = system_symbol(loader, "clGetPlatformIDs"), *used = *(void **)&cl->GetPlatformIDs;
    const char *file = system_file_holding(own);
    report("loader", "%s", file ? file : "");
    if (used != own && (file = system_file_holding(used)))
        report("interceptor", "%s", file);
    if (cl->GetPlatformIDs(MOST, platforms->items, &platforms->count) != 0)
        platforms->count = 0;
    return true;
}

void opencl_bind_driver(struct opencl *cl, const void *object)
{
    const cl_icd_dispatch *table = cl->table = opencl_table_of(object);
    cl->loader = NULL;
#define BIND(name) cl->name = table->cl##name;
    OPENCL_FUNCTIONS(BIND)
#undef BIND
}

void *opencl_find(const struct opencl *cl, const char *name, size_t offset)
{
    void *function = cl->loader ? system_linked_symbol(cl->loader, name)
                                : *(void *const *)((const char *)cl->table + offset);
    if (!function)
        report("error", "the %s has no %s", cl->loader ? "loader" : "driver", name);
    return function;
}

static bool open_driver(const char *library, struct opencl *cl, struct platforms *platforms)
{
    void *driver = system_open(library, false);
    void *(*lookup)(const char *) = NULL;
    clIcdGetPlatformIDsKHR_fn get_platforms = NULL;
    if (!driver) {
        report("error", "%s", system_error());
        return false;
    }
    *(void **)&lookup = system_symbol(driver, "clGetExtensionFunctionAddress");
    if (lookup)
        *(void **)&get_platforms = lookup("clIcdGetPlatformIDsKHR");
    if (!get_platforms) {
        report("error", "it is not an OpenCL driver");
        return false;
    }
    if (get_platforms(0, NULL, &platforms->count) != 0 || platforms->count > MOST ||
        (platforms->count && get_platforms(platforms->count, platforms->items, NULL) != 0))
        platforms->count = 0;
    if (!platforms->count)
        return true;
    opencl_bind_driver(cl, platforms->items[0]);
    /* A loader makes this call too, and many drivers initialise their compiler in it. */
    cl->GetDeviceIDs(platforms->items[0], CL_DEVICE_TYPE_ALL, 0, NULL, &(uint32_t){0});
    return true;
}

static void report_loader_name(const struct opencl *cl)
{
    cl_int (*get)(cl_uint, size_t, void *, size_t *) = NULL;
    char name[256] = "", version[64] = "";
    *(void **)&get = cl->GetExtensionFunctionAddress("clGetICDLoaderInfoOCLICD");
    if (get && get(ICDL_NAME, sizeof name - 1, name, NULL) == 0 &&
        get(ICDL_VERSION, sizeof version - 1, version, NULL) == 0)
        report("loader_name", "%s %s", name, version);
}

static void report_device(const struct opencl *cl, cl_device_id device)
{
    report("device", "%s", TEXT_OF(cl->GetDeviceInfo, device, CL_DEVICE_NAME));
    report("type", "%llu", number_of(cl, device, CL_DEVICE_TYPE));
    report("driver_version", "%s", TEXT_OF(cl->GetDeviceInfo, device, CL_DRIVER_VERSION));
    report("version", "%s", TEXT_OF(cl->GetDeviceInfo, device, CL_DEVICE_VERSION));
    report("extensions", "%s", TEXT_OF(cl->GetDeviceInfo, device, CL_DEVICE_EXTENSIONS));
    if (strstr(TEXT_OF(cl->GetDeviceInfo, device, CL_DEVICE_IL_VERSION), "SPIR-V"))
        report("feature", "spirv");
    if (number_of(cl, device, CL_DEVICE_IMAGE_SUPPORT))
        report("feature", "images");
    if (number_of(cl, device, CL_DEVICE_SVM_CAPABILITIES))
        report("feature", "svm");
}

/* Lists everything, or with `wanted` (library, platform, index, capabilities) tests that one
 * device. */
static void visit(const struct opencl *cl, const struct platforms *found, char **wanted)
{
    const cl_platform_id *platforms = found->items;
    cl_device_id devices[MOST];
    for (uint32_t p = 0; p < found->count && p < MOST; p++) {
        if (wanted &&
            (strcmp(driver_of(cl, platforms[p]), wanted[0]) != 0 ||
             strcmp(TEXT_OF(cl->GetPlatformInfo, platforms[p], CL_PLATFORM_NAME), wanted[1]) != 0))
            continue;
        report("platform", "%s", TEXT_OF(cl->GetPlatformInfo, platforms[p], CL_PLATFORM_NAME));
        report("library", "%s", driver_of(cl, platforms[p]));
        uint32_t count = 0;
        if (cl->GetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST, devices, &count) != 0)
            count = 0;
        for (uint32_t d = 0; d < count && d < MOST; d++) {
            if (!wanted) {
                report_device(cl, devices[d]);
                like_report(cl, devices[d], has_layer(platforms[p]));
            } else if (d == strtoul(wanted[2], NULL, 10)) {
                compute_check(cl, platforms[p], devices[d], wanted + 3);
                return;
            }
        }
    }
    if (wanted)
        report("absent", "%s", wanted[0]);
}

static void run(char **options, char **words)
{
    bool testing = strcmp(words[1], "test") == 0;
    const char *loader = SYSTEM_LOADER;
    report("stage", "loading the program's libraries");
    for (char **option = options; option < words; option += 2) {
        if (strcmp(*option, "--preload") == 0 || strcmp(*option, "--open") == 0)
            system_preload(option[1], strcmp(*option, "--preload") == 0);
        if (strcmp(*option, "--loader") == 0)
            loader = option[1];
    }
    /* A machine with no C++ library cannot run C++ programs, so there is nothing to test. */
    if (strcmp(words[0], "c++") == 0 && !system_load_cxx() && options == words)
        return;
    if (strcmp(words[1], "sycl") == 0) {
        sycl_list(words[2], words + 3);
        return;
    }
    if (strcmp(words[1], "level-zero") == 0) {
        level_zero_list(words[2], words[3]);
        return;
    }
    struct opencl cl;
    struct platforms platforms = {0};
    system_watch_signals();
    report("stage", "loading drivers");
    for (char **option = options; option < words; option += 2) {
        if (strcmp(*option, "--driver") != 0)
            continue;
        loader = NULL;
        if (!open_driver(option[1], &cl, &platforms))
            return;
    }
    if (loader && !open_loader(loader, &cl, &platforms))
        return;
    visit(&cl, &platforms, testing ? words + 2 : NULL);
    if (loader && !testing)
        report_loader_name(&cl);
    if (testing && *system_replaced_signals())
        report("signals", "%s", system_replaced_signals());
}

int probe_child(int argc, char **argv)
{
    int at = 1;
    while (at + 1 < argc && strncmp(argv[at], "--", 2) == 0)
        at += 2;
    if (argc - at < 2 || (strcmp(argv[at + 1], "test") == 0 && argc - at < 5))
        return 2;
    report_begin();
    run(argv + 1, argv + at);
    report("stage", "exiting");
    return 0;
}
