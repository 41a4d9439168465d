/* The stage that puts buffers, SVM and USM in guarded memory. Queries do not reveal that. */
#include "guest/layer/sanitize/guards.h"
#include "guest/layer/sanitize/watch.h"
#include "guest/layer/stages.h"

#include <stdatomic.h>
#include <stdlib.h>

static struct api next;

static void CL_CALLBACK end_buffer(cl_mem mem, void *guard)
{
    (void)mem;
    watch_check(guard);
    guards_release(guard);
}

static cl_ulong largest_buffer(cl_context context)
{
    static _Atomic cl_ulong largest;
    struct text devices;
    cl_ulong size = largest;
    if (size)
        return size;
    ASK(&devices, next.core.clGetContextInfo, context, CL_CONTEXT_DEVICES);
    if (devices.size)
        next.core.clGetDeviceInfo(*(cl_device_id *)devices.data, CL_DEVICE_MAX_MEM_ALLOC_SIZE,
                                  sizeof size, &size, NULL);
    free(devices.data);
    largest = size;
    return size;
}

/* A call that the runtime might refuse gets no guard, so that the runtime sees it unchanged. */
static bool may_guard(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                      size_t size, const void *host_ptr)
{
    return objects_find(context, OBJECT_CONTEXT) && (!properties || !*properties) &&
           !(flags & CL_MEM_USE_HOST_PTR) && !(flags & CL_MEM_COPY_HOST_PTR) == !host_ptr && size &&
           size <= largest_buffer(context);
}

static cl_mem CL_API_CALL create_buffer_with(cl_context context,
                                             const cl_mem_properties *properties,
                                             cl_mem_flags flags, size_t size, void *host_ptr,
                                             cl_int *errcode_ret)
{
    struct guard *guard =
        may_guard(context, properties, flags, size, host_ptr) ? guards_make(size, host_ptr) : NULL;
    if (guard) {
        watch_faults();
        guard->flags = flags;
        flags = (flags & ~(cl_mem_flags)HOST_POINTER) | CL_MEM_USE_HOST_PTR;
        host_ptr = guard->start;
    }
    cl_mem mem = properties ? next.core.clCreateBufferWithProperties(context, properties, flags,
                                                                     size, host_ptr, errcode_ret)
                            : next.core.clCreateBuffer(context, flags, size, host_ptr, errcode_ret);
    if (mem && guard) {
        objects_find(mem, OBJECT_MEMORY)->memory.guard = guard;
        next.core.clSetMemObjectDestructorCallback(mem, end_buffer, guard);
    } else {
        guards_release(guard);
    }
    return mem;
}

static cl_mem CL_API_CALL create_buffer(cl_context context, cl_mem_flags flags, size_t size,
                                        void *host_ptr, cl_int *errcode_ret)
{
    return create_buffer_with(context, NULL, flags, size, host_ptr, errcode_ret);
}

static cl_int CL_API_CALL get_memory_info(cl_mem mem, cl_mem_info name, QUERY_PARAMETERS)
{
    const struct object *object = objects_find(mem, OBJECT_MEMORY);
    const struct guard *guard = object ? objects_whole(object)->memory.guard : NULL;
    cl_mem_flags flags = 0;
    if (guard && name == CL_MEM_HOST_PTR)
        return ANSWER(void *, NULL);
    if (!guard || name != CL_MEM_FLAGS ||
        next.core.clGetMemObjectInfo(mem, name, sizeof flags, &flags, NULL) != CL_SUCCESS)
        return next.core.clGetMemObjectInfo(mem, name, QUERY);
    /* Runtimes differ in whether a sub-buffer shows the flags that it inherits. */
    if (flags & CL_MEM_USE_HOST_PTR)
        flags = (flags ^ CL_MEM_USE_HOST_PTR) | (guard->flags & HOST_POINTER);
    return ANSWER(cl_mem_flags, flags);
}

/* Defines an allocator, in which `call` asks the runtime for `length` bytes. An allocation near the
 * device's size limit gets no fences or canaries, since they would not fit. */
#define DEFINE_ALLOCATOR(name, parameters, call)                                                   \
    static void *CL_API_CALL name parameters                                                       \
    {                                                                                              \
        const struct object *object = objects_find(context, OBJECT_CONTEXT);                       \
        size_t length = object ? guards_length(size, alignment) : size;                            \
        if (length != size && length > largest_buffer(context))                                    \
            length = size;                                                                         \
        void *base = call;                                                                         \
        if (!base || !object)                                                                      \
            return base;                                                                           \
        watch_faults();                                                                            \
        return guards_lay_out(object, base, length, size, alignment)->start;                       \
    }
#define USM_PARAMETERS                                                                             \
    const cl_mem_properties_intel *properties, size_t size, cl_uint alignment, cl_int *errcode_ret
#define USM properties, length, alignment, errcode_ret

DEFINE_ALLOCATOR(svm_alloc,
                 (cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment),
                 next.core.clSVMAlloc(context, flags, length, alignment))
DEFINE_ALLOCATOR(host_alloc, (cl_context context, USM_PARAMETERS),
                 next.named.clHostMemAllocINTEL(context, USM))
DEFINE_ALLOCATOR(device_alloc, (cl_context context, cl_device_id device, USM_PARAMETERS),
                 next.named.clDeviceMemAllocINTEL(context, device, USM))
DEFINE_ALLOCATOR(shared_alloc, (cl_context context, cl_device_id device, USM_PARAMETERS),
                 next.named.clSharedMemAllocINTEL(context, device, USM))

/* Removes the guard of an allocation that is being freed. Returns the pointer to give the
 * runtime. */
static void *unguard(void *pointer)
{
    struct guard *guard = guards_find(pointer);
    if (guard && guard->context && guard->start == pointer) {
        pointer = guard->base;
        watch_check(guard);
        guards_lift(guard);
    }
    guards_release(guard);
    return pointer;
}

static void CL_API_CALL svm_free(cl_context context, void *pointer)
{
    next.core.clSVMFree(context, unguard(pointer));
}

static cl_int CL_API_CALL usm_free(cl_context context, void *pointer)
{
    return next.named.clMemFreeINTEL(context, unguard(pointer));
}

static cl_int CL_API_CALL usm_blocking_free(cl_context context, void *pointer)
{
    return next.named.clMemBlockingFreeINTEL(context, unguard(pointer));
}

static void CL_CALLBACK free_queued(cl_command_queue queue, cl_uint count, void **pointers,
                                    void *context)
{
    (void)queue;
    for (cl_uint i = 0; i < count; i++)
        svm_free(context, pointers[i]);
}

static cl_int CL_API_CALL enqueue_svm_free(cl_command_queue queue, cl_uint count, void **pointers,
                                           svm_callback notify, void *user_data, EVENT_PARAMETERS)
{
    const struct object *object = notify ? NULL : objects_find(queue, OBJECT_QUEUE);
    if (object && object->parent)
        return next.core.clEnqueueSVMFree(queue, count, pointers, free_queued,
                                          objects_handle(object->parent), EVENTS);
    return next.core.clEnqueueSVMFree(queue, count, pointers, notify, user_data, EVENTS);
}

static cl_int CL_API_CALL get_allocation_info(cl_context context, const void *pointer,
                                              cl_mem_info_intel name, QUERY_PARAMETERS)
{
    struct guard *guard = guards_find(pointer);
    char *start = guard && guard->context ? guard->start : NULL;
    size_t size = start ? guard->size : 0;
    guards_release(guard);
    /* A pointer into the fences or canaries must look unallocated. To get that answer from the
     * runtime, ask it about an address on our stack. */
    if (start && (uintptr_t)pointer - (uintptr_t)start >= size)
        return next.named.clGetMemAllocInfoINTEL(context, &size, name, QUERY);
    cl_int status = next.named.clGetMemAllocInfoINTEL(context, pointer, name, QUERY);
    if (!status && start && value && name == CL_MEM_ALLOC_BASE_PTR_INTEL && *(void **)value)
        *(void **)value = start;
    if (!status && start && value && name == CL_MEM_ALLOC_SIZE_INTEL && *(size_t *)value)
        *(size_t *)value = size;
    return status;
}

void allocations_attach(struct api *api)
{
    next = *api;
    /* When a context ends, the runtime frees the allocations that the program left. Its allocator
     * must not run into a fence then. */
    objects_on_context_end = guards_lift_all;
    REPLACE(api->core.clCreateBuffer, create_buffer);
    REPLACE(api->core.clCreateBufferWithProperties, create_buffer_with);
    REPLACE(api->core.clGetMemObjectInfo, get_memory_info);
    REPLACE(api->core.clSVMAlloc, svm_alloc);
    REPLACE(api->core.clSVMFree, svm_free);
    REPLACE(api->core.clEnqueueSVMFree, enqueue_svm_free);
    REPLACE(api->named.clHostMemAllocINTEL, host_alloc);
    REPLACE(api->named.clDeviceMemAllocINTEL, device_alloc);
    REPLACE(api->named.clSharedMemAllocINTEL, shared_alloc);
    REPLACE(api->named.clMemFreeINTEL, usm_free);
    REPLACE(api->named.clMemBlockingFreeINTEL, usm_blocking_free);
    REPLACE(api->named.clGetMemAllocInfoINTEL, get_allocation_info);
}
