#include "guest/level_zero/memory.h"

#include "guest/level_zero/device.h"
#include "guest/level_zero/opencl.h"
#include "guest/level_zero/stream.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

/* Every runtime aligns memory to the size of its largest type, and may refuse a larger alignment.
 * Memory pools assume that an allocation starts at a page boundary, so we report this as the page
 * size too. */
enum { ALIGNMENT = 128 };

struct allocation {
    char *start, *base; /* `base` is what the runtime gave */
    size_t size;
    ze_memory_type_t type;
    ze_context_handle_t context;
    ze_device_handle_t device;
    uint64_t id;
    struct allocation *next, **link;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *by_address;
static struct allocation *newest;
static uint64_t last_id;

static int compare(const void *left, const void *right)
{
    const struct allocation *a = left, *b = right;
    uintptr_t first = (uintptr_t)a->start, second = (uintptr_t)b->start;
    return first < second ? -(second - first >= a->size) : first - second >= b->size;
}

/* These two need the lock. */
static struct allocation *find(const void *address)
{
    struct allocation **found =
        tfind(&(struct allocation){(char *)address, .size = 1}, &by_address, compare);
    return found ? *found : NULL;
}

static void forget(struct allocation *allocation)
{
    tdelete(allocation, &by_address, compare);
    if ((*allocation->link = allocation->next))
        allocation->next->link = allocation->link;
}

/* Returns a copy of the context's allocation that contains the address, or zeros if there is none.
 * A NULL context matches any. */
static struct allocation look_up(ze_context_handle_t context, const void *address)
{
    pthread_mutex_lock(&lock);
    const struct allocation *found = find(address);
    struct allocation copy =
        found && (!context || found->context == context) ? *found : (struct allocation){0};
    pthread_mutex_unlock(&lock);
    return copy;
}

bool memory_holds(const void *address)
{
    return look_up(NULL, address).size;
}

static bool is_external(const void *next)
{
    return chained(next, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC) ||
           chained(next, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD);
}

static ze_result_t allocate(struct allocation wanted, const void *next, size_t alignment,
                            void **out)
{
    NEED(wanted.size && wanted.size <= the_device.largest_allocation, UNSUPPORTED_SIZE);
    NEED(!(alignment & (alignment - 1)) && alignment <= the_device.largest_allocation,
         UNSUPPORTED_ALIGNMENT);
    if (is_external(next))
        return UNSUPPORTED("memory that other processes share");
    size_t slack = alignment > ALIGNMENT ? alignment - ALIGNMENT : 0, size = wanted.size + slack;
    cl_int status = CL_SUCCESS;
    if (wanted.type == ZE_MEMORY_TYPE_HOST)
        wanted.base = cl.clHostMemAllocINTEL(cl.context, NULL, size, 0, &status);
    else if (wanted.type == ZE_MEMORY_TYPE_DEVICE)
        wanted.base = cl.clDeviceMemAllocINTEL(cl.context, cl.device, NULL, size, 0, &status);
    else
        wanted.base = cl.clSharedMemAllocINTEL(cl.context, cl.device, NULL, size, 0, &status);
    if (!wanted.base)
        return opencl_result(status ? status : CL_OUT_OF_RESOURCES);
    *out = wanted.start = wanted.base + (slack ? -(uintptr_t)wanted.base & (alignment - 1) : 0);

    struct allocation *allocation = copied(&wanted, sizeof wanted);
    pthread_mutex_lock(&lock);
    allocation->id = ++last_id;
    if ((allocation->next = newest))
        newest->link = &allocation->next;
    *(allocation->link = &newest) = allocation;
    tsearch(allocation, &by_address, compare);
    pthread_mutex_unlock(&lock);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t allocate_host(ze_context_handle_t context, const ze_host_mem_alloc_desc_t *host,
                                 size_t size, size_t alignment, void **out)
{
    NEED_HANDLE(context);
    NEED_POINTER(host && out);
    return allocate((struct allocation){.size = size, ZE_MEMORY_TYPE_HOST, context}, host->pNext,
                    alignment, out);
}

static ze_result_t allocate_device(ze_context_handle_t context,
                                   const ze_device_mem_alloc_desc_t *own, size_t size,
                                   size_t alignment, ze_device_handle_t device, void **out)
{
    NEED_HANDLE(context && device);
    NEED_POINTER(own && out);
    return allocate((struct allocation){.size = size, ZE_MEMORY_TYPE_DEVICE, context, device},
                    own->pNext, alignment, out);
}

static ze_result_t allocate_shared(ze_context_handle_t context,
                                   const ze_device_mem_alloc_desc_t *own,
                                   const ze_host_mem_alloc_desc_t *host, size_t size,
                                   size_t alignment, ze_device_handle_t device, void **out)
{
    NEED_HANDLE(context);
    NEED_POINTER(own && host && out);
    return allocate((struct allocation){.size = size, ZE_MEMORY_TYPE_SHARED, context, device},
                    own->pNext, alignment, out);
}

/* Waits for the submitted commands that may use the memory, as programs expect from real drivers.
 * The runtime does not know of held commands. So while there are any, the memory stays, and a later
 * call frees it. */
static ze_result_t release(struct allocation *allocation)
{
    static struct allocation *postponed;
    cl_int status = CL_SUCCESS;
    marks_lock();
    allocation->next = postponed;
    postponed = streams_hold_any() ? allocation : NULL;
    struct allocation *each = postponed ? NULL : allocation;
    marks_unlock();
    for (struct allocation *next = NULL; each; each = next) {
        cl_int own = cl.clMemBlockingFreeINTEL(cl.context, each->base);
        status = status ? status : own;
        next = each->next;
        free(each);
    }
    return opencl_result(status);
}

static ze_result_t free_memory(ze_context_handle_t context, void *address)
{
    NEED_HANDLE(context);
    NEED_POINTER(address);
    pthread_mutex_lock(&lock);
    struct allocation *allocation = find(address);
    bool is_valid = allocation && allocation->start == address;
    if (is_valid)
        forget(allocation);
    pthread_mutex_unlock(&lock);
    return is_valid ? release(allocation) : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

static ze_result_t free_by_policy(ze_context_handle_t context,
                                  const ze_memory_free_ext_desc_t *policy, void *address)
{
    NEED_HANDLE(context);
    NEED_POINTER(policy);
    return free_memory(context, address);
}

void memory_free_all(ze_context_handle_t context)
{
    struct allocation *taken = NULL, *next = NULL;
    pthread_mutex_lock(&lock);
    for (struct allocation *each = newest; each; each = next) {
        next = each->next;
        if (each->context == context) {
            forget(each);
            each->next = taken;
            taken = each;
        }
    }
    pthread_mutex_unlock(&lock);
    for (; taken; taken = next) {
        next = taken->next;
        release(taken);
    }
}

static ze_result_t get_properties(ze_context_handle_t context, const void *address,
                                  ze_memory_allocation_properties_t *out,
                                  ze_device_handle_t *device)
{
    NEED_HANDLE(context);
    NEED_POINTER(address && out);
    const struct allocation found = look_up(context, address);
    out->type = found.type;
    out->id = found.id;
    out->pageSize = ALIGNMENT;
    if (device)
        *device = found.device;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_range(ze_context_handle_t context, const void *address, void **start,
                             size_t *size)
{
    NEED_HANDLE(context);
    NEED_POINTER(address);
    const struct allocation found = look_up(context, address);
    NEED(found.size, INVALID_ARGUMENT);
    if (start)
        *start = found.start;
    if (size)
        *size = found.size;
    return ZE_RESULT_SUCCESS;
}

/* A CPU reaches all memory at all times. */
static ze_result_t set_residence(ze_context_handle_t context, ze_device_handle_t device,
                                 void *address, size_t size)
{
    (void)size;
    NEED_HANDLE(context && device);
    NEED_POINTER(address);
    return ZE_RESULT_SUCCESS;
}

void memory_attach(ze_dditable_t *api, ze_api_version_t version)
{
    api->Mem.pfnAllocHost = allocate_host;
    api->Mem.pfnAllocDevice = allocate_device;
    api->Mem.pfnAllocShared = allocate_shared;
    api->Mem.pfnFree = free_memory;
    api->Mem.pfnGetAllocProperties = get_properties;
    api->Mem.pfnGetAddressRange = get_range;
    api->Context.pfnMakeMemoryResident = api->Context.pfnEvictMemory = set_residence;
    if (version >= ZE_API_VERSION_1_3)
        api->Mem.pfnFreeExt = free_by_policy;
}
