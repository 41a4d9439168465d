/* The probe: a small program that uses OpenCL as the user's would.
 *
 *   probe [OPTION FILE]... c|c++ list                      platforms and devices
 *   probe [OPTION FILE]... c|c++ test LIBRARY PLATFORM INDEX [CAPABILITY]...
 *                                                          the compute check on one device
 *   probe [OPTION FILE]... c|c++ sycl LIBSYCL [ADAPTER]... SYCL's adapters and devices
 *   probe [OPTION FILE]... c|c++ level-zero LOADER         Level Zero's drivers and devices
 *
 * --preload loads a library that the user's program links to, and --open one that it opens later.
 * --loader replaces the usual loader.
 * With --driver there is no loader: each of those is started, and the last one is asked.
 */
#include "probe/child/child.h"

#include "like/properties.h"
#include "probe/child/compute.h"
#include "probe/child/like.h"
#include "probe/child/opencl.h"
#include "probe/child/report.h"
#include "probe/child/stacks.h"
#include "probe/child/system.h"

#include <stdlib.h>
#include <string.h>

enum { MOST = 64, ICDL_VERSION = 2, ICDL_NAME = 3 };
typedef int32_t get_info(handle, uint32_t, size_t, void *, size_t *);

/* Every ICD object starts with its driver's dispatch table, whose second entry is a function. */
static const char *file_of(handle platform)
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

static bool has_front(handle platform)
{
    return strstr(file_of(platform), LIKE_MARK);
}

static const char *driver_of(const struct opencl *cl, handle platform)
{
    return has_front(platform) ? text_of(cl->GetPlatformInfo, platform, LIKE_PLATFORM_DRIVER)
                               : file_of(platform);
}

static unsigned long long number_of(const struct opencl *cl, handle device, uint32_t what)
{
    uint64_t value = 0;
    return cl->GetDeviceInfo(device, what, sizeof value, &value, NULL) == 0 ? value : 0;
}

struct platforms {
    handle items[MOST];
    uint32_t count;
};

static bool open_loader(const char *name, struct opencl *cl, struct platforms *platforms)
{
    void *loader = system_open(name, true);
    if (!loader) {
        report("no_loader", "%s", system_error());
        return false;
    }
#define BIND(slot, result, name, parameters)                                                       \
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

void opencl_bind_driver(struct opencl *cl, handle object)
{
    void **table = cl->table = *(void ***)object;
    cl->loader = NULL;
#define BIND(slot, result, name, parameters) *(void **)&cl->name = table[slot];
    OPENCL_FUNCTIONS(BIND)
#undef BIND
}

bool opencl_bind_newer(const struct opencl *cl, void *function, const char *name, int slot)
{
    *(void **)function = cl->loader ? system_linked_symbol(cl->loader, name) : cl->table[slot];
    if (!*(void **)function)
        report("error", "the %s has no %s", cl->loader ? "loader" : "driver", name);
    return *(void **)function;
}

static bool open_driver(const char *library, struct opencl *cl, struct platforms *platforms)
{
    void *driver = system_open(library, false);
    void *(*lookup)(const char *) = NULL;
    int32_t (*get_platforms)(uint32_t, handle *, uint32_t *) = NULL;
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

/* Lists everything, or with `wanted` (library, platform, index, capabilities) tests that one
 * device. */
static void visit(const struct opencl *cl, const struct platforms *found, char **wanted)
{
    const handle *platforms = found->items;
    handle devices[MOST];
    for (uint32_t p = 0; p < found->count && p < MOST; p++) {
        if (wanted &&
            (strcmp(driver_of(cl, platforms[p]), wanted[0]) != 0 ||
             strcmp(text_of(cl->GetPlatformInfo, platforms[p], CL_PLATFORM_NAME), wanted[1]) != 0))
            continue;
        report("platform", "%s", text_of(cl->GetPlatformInfo, platforms[p], CL_PLATFORM_NAME));
        report("library", "%s", driver_of(cl, platforms[p]));
        uint32_t count = 0;
        if (cl->GetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST, devices, &count) != 0)
            count = 0;
        for (uint32_t d = 0; d < count && d < MOST; d++) {
            if (!wanted) {
                report_device(cl, devices[d]);
                like_report(cl, devices[d], has_front(platforms[p]));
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
    /* A machine with no C++ library runs no C++ program either. */
    if (strcmp(words[0], "c++") == 0 && !system_load_cxx() && options == words)
        return;
    if (strcmp(words[1], "sycl") == 0) {
        sycl_list(words[2], words + 3);
        return;
    }
    if (strcmp(words[1], "level-zero") == 0) {
        level_zero_list(words[2]);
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
