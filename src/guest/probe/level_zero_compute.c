/* Runs a kernel from SPIR-V on a Level Zero device, with functions that every driver has. The probe
 * is built for targets that have no Level Zero headers, so it declares what it uses. */
#include "guest/probe/capability_kernels.h"
#include "guest/probe/report.h"
#include "guest/probe/stacks.h"
#include "guest/probe/system.h"

enum { ITEMS = 1024, GROUP = 16, STEP = 5, MOST_GROUPS = 16, GROUP_COMPUTES = 1 };

/* Values of ze_structure_type_t. */
enum {
    QUEUE_GROUP = 0x6,
    CONTEXT = 0xd,
    QUEUE = 0xe,
    LIST = 0xf,
    DEVICE_MEMORY = 0x15,
    MODULE = 0x1b,
    KERNEL = 0x1d,
};

/* Stands in for most of Level Zero's descriptors, which hold a few numbers that default to 0. */
struct description {
    uint32_t type;
    const void *next;
    uint32_t numbers[6];
};

struct constants {
    uint32_t count;
    const uint32_t *ids;
    const void **values;
};

struct module_description {
    uint32_t type;
    const void *next;
    uint32_t format;
    size_t size;
    const void *bytes;
    const char *flags;
    const struct constants *constants;
};

struct kernel_description {
    uint32_t type;
    const void *next;
    uint32_t flags;
    const char *name;
};

struct work {
    void *loader, *device, *context, *module, *kernel, *queue, *list, *in, *out;
};

static bool succeeded(const char *name, uint32_t result)
{
    if (result)
        report("error", "%s gave %#x", name, result);
    return !result;
}

/* Every argument of these functions is an integer or a pointer, so each can be passed as a word. */
typedef uint32_t (*function)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                             uintptr_t);

static bool call(const struct work *work, const char *name, const uintptr_t w[7])
{
    function found = NULL;
    if (!(*(void **)&found = system_symbol(work->loader, name))) {
        report("error", "the loader lacks %s", name);
        return false;
    }
    return succeeded(name, found(w[0], w[1], w[2], w[3], w[4], w[5], w[6]));
}
#define CALL(name, ...) call(work, #name, (uintptr_t[7]){__VA_ARGS__})
#define P(pointer) (uintptr_t)(pointer)

static bool make_kernel(struct work *work)
{
    uint32_t words[SPIRV_ROOM], id = SPIRV_STEP_ID, step = STEP;
    const struct constants constants = {1, &id, (const void *[]){&step}};
    const struct module_description module = {
        MODULE, .size = capability_spirv(1, words) * sizeof *words, words, "", &constants};
    const struct kernel_description kernel = {KERNEL, .name = "capability"};
    report("stage", "building a Level Zero module");
    return CALL(zeModuleCreate, P(work->context), P(work->device), P(&module), P(&work->module)) &&
           CALL(zeKernelCreate, P(work->module), P(&kernel), P(&work->kernel)) &&
           CALL(zeKernelSetGroupSize, P(work->kernel), GROUP, 1, 1) &&
           CALL(zeKernelSetArgumentValue, P(work->kernel), 0, sizeof(void *), P(&work->in)) &&
           CALL(zeKernelSetArgumentValue, P(work->kernel), 1, sizeof(void *), P(&work->out));
}

static bool make_queue(struct work *work)
{
    struct description groups[MOST_GROUPS];
    uint32_t count = MOST_GROUPS, group = 0;
    for (size_t i = 0; i < MOST_GROUPS; i++)
        groups[i] = (struct description){.type = QUEUE_GROUP};
    if (!CALL(zeDeviceGetCommandQueueGroupProperties, P(work->device), P(&count), P(groups)))
        return false;
    while (group + 1 < count && group + 1 < MOST_GROUPS &&
           !(groups[group].numbers[0] & GROUP_COMPUTES))
        group++;
    const struct description queue = {QUEUE, .numbers = {group}}, list = {LIST, .numbers = {group}};
    return CALL(zeCommandQueueCreate, P(work->context), P(work->device), P(&queue),
                P(&work->queue)) &&
           CALL(zeCommandListCreate, P(work->context), P(work->device), P(&list), P(&work->list));
}

static bool run(struct work *work, uint32_t values[ITEMS])
{
    const uint32_t groups[3] = {ITEMS / GROUP, 1, 1};
    const size_t size = ITEMS * sizeof *values;
    report("stage", "running a Level Zero kernel");
    return CALL(zeCommandListAppendMemoryCopy, P(work->list), P(work->in), P(values), size) &&
           CALL(zeCommandListAppendBarrier, P(work->list)) &&
           CALL(zeCommandListAppendLaunchKernel, P(work->list), P(work->kernel), P(groups)) &&
           CALL(zeCommandListAppendBarrier, P(work->list)) &&
           CALL(zeCommandListAppendMemoryCopy, P(work->list), P(values), P(work->out), size) &&
           CALL(zeCommandListClose, P(work->list)) &&
           CALL(zeCommandQueueExecuteCommandLists, P(work->queue), 1, P(&work->list)) &&
           CALL(zeCommandQueueSynchronize, P(work->queue), UINT64_MAX);
}

void level_zero_compute(void *loader, void *driver, void *device)
{
    static uint32_t values[ITEMS];
    const struct description context = {.type = CONTEXT}, memory = {.type = DEVICE_MEMORY};
    struct work *work = &(struct work){loader, .device = device};
    for (uint32_t i = 0; i < ITEMS; i++)
        values[i] = i * i;
    report("stage", "making a Level Zero context");
    if (!CALL(zeContextCreate, P(driver), P(&context), P(&work->context)) ||
        !CALL(zeMemAllocDevice, P(work->context), P(&memory), sizeof values, sizeof *values,
              P(device), P(&work->in)) ||
        !CALL(zeMemAllocDevice, P(work->context), P(&memory), sizeof values, sizeof *values,
              P(device), P(&work->out)) ||
        !make_queue(work) || !make_kernel(work) || !run(work, values))
        return;
    for (uint32_t i = 0; i < ITEMS; i++)
        if (values[i] != i * i + STEP) {
            report("wrong", "the kernel gave %u at index %u, not %u", values[i], i, i * i + STEP);
            return;
        }
    report("pass", "level-zero");
}
