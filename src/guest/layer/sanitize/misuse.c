/* The stage that finds calls which a CPU forgives and a GPU does not. */
#include "guest/layer/commands.h"
#include "guest/layer/findings.h"
#include "guest/layer/sanitize/guards.h"
#include "guest/layer/stages.h"
#include "guest/layer/system.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RELEASED = 1 << 16 };

static const struct {
    const char *noun;
    cl_int status;
} KINDS[] = {
    [OBJECT_QUEUE] = {"a queue", CL_INVALID_COMMAND_QUEUE},
    [OBJECT_MEMORY] = {"a memory object", CL_INVALID_MEM_OBJECT},
    [OBJECT_PROGRAM] = {"a program", CL_INVALID_PROGRAM},
    [OBJECT_KERNEL] = {"a kernel", CL_INVALID_KERNEL},
};

static struct api next;

/* The most recent handles whose last reference the program has released, under LOCK_OBJECTS. If the
 * runtime has reused one of them, that handle is in the table of objects too. */
static struct released {
    struct node node;
    enum object_kind kind;
} ring[MOST_RELEASED];
static struct table released;
static size_t releases;

static void note_release(const void *handle, enum object_kind kind)
{
    system_lock(LOCK_OBJECTS);
    const struct object *object = objects_find_locked(handle, kind);
    if (object && object->holders == 1) {
        struct released *slot = &ring[releases++ % MOST_RELEASED];
        if (table_find(&released, slot->node.key) == slot)
            table_take(&released, slot->node.key);
        table_take(&released, (uintptr_t)handle);
        slot->kind = kind;
        table_add(&released, &slot->node, (uintptr_t)handle);
    }
    system_unlock(LOCK_OBJECTS);
}

static bool was_released(const void *handle, enum object_kind kind)
{
    system_lock(LOCK_OBJECTS);
    const struct released *slot = table_find(&released, (uintptr_t)handle);
    bool was = slot && slot->kind == kind && !objects_find_locked(handle, kind);
    system_unlock(LOCK_OBJECTS);
    return was;
}

/* Fails the call if its handle was released, since the runtime might crash on it. If --suppress
 * accepts the finding, the call goes ahead. */
static cl_int check(const char *call, const void *handle, enum object_kind kind)
{
    struct text message = {0};
    if (!handle || !was_released(handle, kind))
        return CL_SUCCESS;
    text_add(&message, "%s was given %s that the program has released", call, KINDS[kind].noun);
    bool accepted = findings_add(
        &(struct finding){ENTRY_FAULT, KIND_RELEASED_OBJECT, call, .message = message.data});
    free(message.data);
    return accepted ? CL_SUCCESS : KINDS[kind].status;
}

static cl_int report_argument(const struct object *kernel, cl_uint index, enum finding_kind kind,
                              const char *what)
{
    struct text message = {0};
    text_add(&message, "kernel %s: argument %u %s", kernel->kernel.name, index, what);
    bool accepted = findings_add(
        &(struct finding){ENTRY_FAULT, kind, kernel->kernel.name, .message = message.data});
    free(message.data);
    return accepted ? CL_SUCCESS : CL_INVALID_MEM_OBJECT;
}

/* A kernel does not keep its arguments alive. */
static cl_int check_kernel(const char *call, cl_kernel kernel)
{
    const struct object *object = kernel ? objects_find(kernel, OBJECT_KERNEL) : NULL;
    cl_int status = object ? CL_SUCCESS : check(call, kernel, OBJECT_KERNEL);
    for (cl_uint i = 0; object && !status && i < object->kernel.argument_count; i++) {
        const struct argument *argument = &object->kernel.arguments[i];
        if (argument->bound != BOUND_MEMORY)
            continue;
        const struct object *memory = objects_find(objects_bound(argument), OBJECT_MEMORY);
        if (!memory || memory->serial != argument->serial)
            status =
                report_argument(object, i, KIND_RELEASED_OBJECT,
                                "is a memory object that the program released before this launch");
    }
    return status;
}

static cl_int check_command(const char *call, cl_command_queue queue, cl_kernel kernel, cl_mem mem,
                            cl_mem other)
{
    cl_int status = check(call, queue, OBJECT_QUEUE);
    status = status ? status : check_kernel(call, kernel);
    status = status ? status : check(call, mem, OBJECT_MEMORY);
    return status ? status : check(call, other, OBJECT_MEMORY);
}

/* A command's kernel or memory objects are among its first two parameters. */
#define IF_TYPE(type, value) _Generic((value), type : (value), default : NULL)
#define FIRST_TWO(first, second, ...)                                                              \
    IF_TYPE(cl_kernel, first), IF_TYPE(cl_mem, first), IF_TYPE(cl_mem, second)
#define OBJECTS_OF(...) FIRST_TWO(__VA_ARGS__ 0, 0, 0)

#define DEFINE_COMMAND(name, parameters, arguments)                                                \
    static cl_int CL_API_CALL on_##name(cl_command_queue queue,                                    \
                                        UNWRAP parameters EVENT_PARAMETERS)                        \
    {                                                                                              \
        cl_int status = check_command(#name, queue, OBJECTS_OF arguments);                         \
        return status ? status : next.core.name(queue, UNWRAP arguments EVENTS);                   \
    }
TRANSFER_COMMANDS(DEFINE_COMMAND)
DEVICE_COMMANDS(DEFINE_COMMAND)

#define DEFINE_MAP(name, parameters, arguments)                                                    \
    static void *CL_API_CALL on_##name(cl_command_queue queue, UNWRAP parameters EVENT_PARAMETERS, \
                                       cl_int *errcode_ret)                                        \
    {                                                                                              \
        return fails(errcode_ret, check_command(#name, queue, OBJECTS_OF arguments))               \
                   ? NULL                                                                          \
                   : next.core.name(queue, UNWRAP arguments EVENTS, errcode_ret);                  \
    }
MAP_COMMANDS(DEFINE_MAP)

#define CHECKED_KINDS(X)                                                                           \
    X(CommandQueue, cl_command_queue, OBJECT_QUEUE)                                                \
    X(MemObject, cl_mem, OBJECT_MEMORY)                                                            \
    X(Program, cl_program, OBJECT_PROGRAM)                                                         \
    X(Kernel, cl_kernel, OBJECT_KERNEL)
#define DEFINE_COUNTING(Name, type, kind)                                                          \
    static cl_int CL_API_CALL retain_##Name(type handle)                                           \
    {                                                                                              \
        cl_int status = check("clRetain" #Name, handle, kind);                                     \
        return status ? status : next.core.clRetain##Name(handle);                                 \
    }                                                                                              \
    static cl_int CL_API_CALL release_##Name(type handle)                                          \
    {                                                                                              \
        cl_int status = check("clRelease" #Name, handle, kind);                                    \
        note_release(handle, kind);                                                                \
        return status ? status : next.core.clRelease##Name(handle);                                \
    }
CHECKED_KINDS(DEFINE_COUNTING)

/* An event keeps its queue alive. If the program gets the queue back from an event, the queue no
 * longer counts as released. */
static cl_int CL_API_CALL get_event_info(cl_event event, cl_event_info name, QUERY_PARAMETERS)
{
    cl_int status = next.core.clGetEventInfo(event, name, QUERY);
    if (!status && value && name == CL_EVENT_COMMAND_QUEUE) {
        system_lock(LOCK_OBJECTS);
        table_take(&released, (uintptr_t) * (void **)value);
        system_unlock(LOCK_OBJECTS);
    }
    return status;
}

static cl_kernel CL_API_CALL create_kernel(cl_program program, const char *name,
                                           cl_int *errcode_ret)
{
    return fails(errcode_ret, check("clCreateKernel", program, OBJECT_PROGRAM))
               ? NULL
               : next.core.clCreateKernel(program, name, errcode_ret);
}

static cl_int CL_API_CALL set_argument(cl_kernel kernel, cl_uint index, size_t size,
                                       const void *value)
{
    const struct object *object = objects_find(kernel, OBJECT_KERNEL);
    cl_int status = object ? CL_SUCCESS : check("clSetKernelArg", kernel, OBJECT_KERNEL);
    if (object && value && size == sizeof(cl_mem) && index < object->kernel.argument_count &&
        object->kernel.arguments[index].space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
        cl_mem mem;
        memcpy(&mem, value, sizeof(cl_mem));
        if (was_released(mem, OBJECT_MEMORY) && !objects_find(mem, OBJECT_SAMPLER))
            status = report_argument(object, index, KIND_RELEASED_OBJECT,
                                     "is set to a memory object that the program has released");
    }
    return status ? status : next.core.clSetKernelArg(kernel, index, size, value);
}

static bool is_allocated(const struct object *context, const void *pointer)
{
    cl_unified_shared_memory_type_intel type = CL_MEM_TYPE_UNKNOWN_INTEL;
    struct guard *guard = guards_find(pointer);
    guards_release(guard);
    return guard || !runtime.named.clGetMemAllocInfoINTEL ||
           runtime.named.clGetMemAllocInfoINTEL(objects_handle(context), pointer,
                                                CL_MEM_ALLOC_TYPE_INTEL, sizeof type, &type,
                                                NULL) != CL_SUCCESS ||
           type != CL_MEM_TYPE_UNKNOWN_INTEL;
}

static cl_int CL_API_CALL set_usm_argument(cl_kernel kernel, cl_uint index, const void *pointer)
{
    const struct object *object = pointer ? objects_find(kernel, OBJECT_KERNEL) : NULL;
    if (object && object->parent && object->parent->parent && object->client != CLIENT_OPENMP &&
        !is_allocated(object->parent->parent, pointer))
        report_argument(object, index, KIND_HOST_POINTER,
                        "points to plain host memory or to freed USM, which a GPU cannot reach. "
                        "Allocate it with malloc_shared or malloc_host");
    return next.named.clSetKernelArgMemPointerINTEL(kernel, index, pointer);
}

/* Tell a program that asks that the device cannot reach plain host memory. */
static cl_int CL_API_CALL get_device_info(cl_device_id device, cl_device_info name,
                                          QUERY_PARAMETERS)
{
    cl_int status = next.core.clGetDeviceInfo(device, name, QUERY);
    return !status && name == CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL
               ? ANSWER(cl_bitfield, 0)
               : status;
}

void misuse_attach(struct api *api)
{
    next = *api;
    TRANSFER_COMMANDS(REPLACE_COMMAND)
    DEVICE_COMMANDS(REPLACE_COMMAND)
    MAP_COMMANDS(REPLACE_COMMAND)
#define REPLACE_BOTH(Name, type, kind)                                                             \
    REPLACE(api->core.clRetain##Name, retain_##Name);                                              \
    REPLACE(api->core.clRelease##Name, release_##Name);
    CHECKED_KINDS(REPLACE_BOTH)
    REPLACE(api->core.clGetEventInfo, get_event_info);
    REPLACE(api->core.clGetDeviceInfo, get_device_info);
    REPLACE(api->core.clCreateKernel, create_kernel);
    REPLACE(api->core.clSetKernelArg, set_argument);
    REPLACE(api->named.clSetKernelArgMemPointerINTEL, set_usm_argument);
}
