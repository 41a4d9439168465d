/* The stage that tells gates.c of every command, and of every way in which a program waits. */
#include "guest/layer/commands.h"
#include "guest/layer/ordering/gates.h"
#include "guest/layer/settings.h"
#include "guest/layer/stages.h"
#include "guest/layer/text.h"

#include <stdatomic.h>
#include <string.h>

static struct api next;
/* Set once the program has a destructor callback on a memory object. It may wait for that callback,
 * which is a wait that we cannot see. */
static atomic_bool has_destructors;

#define DEFINE(name, parameters, arguments, ...)                                                   \
    static cl_int CL_API_CALL on_##name(cl_command_queue queue,                                    \
                                        UNWRAP parameters EVENT_PARAMETERS)                        \
    {                                                                                              \
        struct command command = {queue, EVENTS, __VA_ARGS__};                                     \
        gates_begin(&command);                                                                     \
        return gates_end(&command, next.core.name(queue, UNWRAP arguments command.num_events,      \
                                                  command.wait_list, event));                      \
    }
#define DEFINE_DEVICE(...) DEFINE(__VA_ARGS__, .blocks = false)
#define DEFINE_TRANSFER(...) DEFINE(__VA_ARGS__, blocking, .reaches_host = true)
DEVICE_COMMANDS(DEFINE_DEVICE)
TRANSFER_COMMANDS(DEFINE_TRANSFER)

#define DEFINE_MAP(name, parameters, arguments)                                                    \
    static void *CL_API_CALL on_##name(cl_command_queue queue, UNWRAP parameters EVENT_PARAMETERS, \
                                       cl_int *errcode_ret)                                        \
    {                                                                                              \
        struct command command = {queue, EVENTS, .blocks = blocking};                              \
        gates_begin(&command);                                                                     \
        void *pointer = next.core.name(queue, UNWRAP arguments EVENTS, errcode_ret);               \
        gates_end(&command, !pointer);                                                             \
        return pointer;                                                                            \
    }
MAP_COMMANDS(DEFINE_MAP)

/* In an out-of-order queue, some runtimes let a barrier with a wait list cancel the barriers before
 * it. Holding commands back would expose that bug, so open the gates first. */
static cl_int CL_API_CALL enqueue_barrier(cl_command_queue queue, EVENT_PARAMETERS)
{
    const struct object *object = num_events ? objects_find(queue, OBJECT_QUEUE) : NULL;
    if (object && object->queue.is_out_of_order)
        gates_flush(queue, false);
    return on_clEnqueueBarrierWithWaitList(queue, EVENTS);
}

static cl_int CL_API_CALL enqueue_marker(cl_command_queue queue, cl_event *event)
{
    struct command command = {queue, .event = event};
    gates_begin(&command);
    return gates_end(&command, next.core.clEnqueueMarker(queue, event));
}

static cl_int CL_API_CALL enqueue_wait(cl_command_queue queue, cl_uint num_events,
                                       const cl_event *events)
{
    struct command command = {queue, num_events, .wait_list = events};
    gates_begin(&command);
    return gates_end(&command, next.core.clEnqueueWaitForEvents(queue, num_events, events));
}

static cl_int CL_API_CALL finish(cl_command_queue queue)
{
    struct command command = {queue, .blocks = true};
    gates_begin(&command);
    return gates_end(&command, next.core.clFinish(queue));
}

/* A simulator runs the commands inside clFlush, and would block on a shut gate. So its gates open
 * at once. */
static cl_int CL_API_CALL flush(cl_command_queue queue)
{
    gates_flush(queue, !has_destructors && !settings.simulator.log_variable);
    return next.core.clFlush(queue);
}

static cl_int CL_API_CALL release_queue(cl_command_queue queue)
{
    gates_flush(queue, false);
    return next.core.clReleaseCommandQueue(queue);
}

static cl_int CL_API_CALL wait_for_events(cl_uint num_events, const cl_event *events)
{
    for (cl_uint i = 0; events && i < num_events; i++)
        gates_open_event(events[i]);
    return next.core.clWaitForEvents(num_events, events);
}

static cl_int CL_API_CALL set_event_callback(cl_event event, cl_int state, event_callback notify,
                                             void *user_data)
{
    gates_open_event(event);
    return next.core.clSetEventCallback(event, state, notify, user_data);
}

static cl_int CL_API_CALL get_event_info(cl_event event, cl_event_info name, QUERY_PARAMETERS)
{
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS)
        gates_open_event(event);
    return next.core.clGetEventInfo(event, name, QUERY);
}

static cl_int CL_API_CALL set_destructor(cl_mem mem, memory_callback notify, void *user_data)
{
    const struct object *object = objects_find(mem, OBJECT_MEMORY);
    if (object && object->client == CLIENT_OPENCL)
        has_destructors = true;
    return next.core.clSetMemObjectDestructorCallback(mem, notify, user_data);
}

/* The host may poll fine-grained memory, and never call a function that waits. */
static void *CL_API_CALL svm_alloc(cl_context context, cl_svm_mem_flags flags, size_t size,
                                   cl_uint alignment)
{
    if ((flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) &&
        objects_client(context, OBJECT_CONTEXT) == CLIENT_OPENCL)
        gates_give_up();
    return next.core.clSVMAlloc(context, flags, size, alignment);
}

/* We cannot see an extension's own commands or waits, so stop holding once one is looked up. */
static void *CL_API_CALL find_function(cl_platform_id platform, const char *name)
{
    void *function = next.core.clGetExtensionFunctionAddressForPlatform(platform, name);
    if (function && (text_starts(name, "clEnqueue") || strstr(name, "Blocking")) &&
        client_calling() == CLIENT_OPENCL)
        gates_give_up();
    return function;
}

void ordering_attach(struct api *api)
{
    next = *api;
    DEVICE_COMMANDS(REPLACE_COMMAND)
    TRANSFER_COMMANDS(REPLACE_COMMAND)
    MAP_COMMANDS(REPLACE_COMMAND)
    REPLACE(api->core.clEnqueueBarrierWithWaitList, enqueue_barrier);
    REPLACE(api->core.clEnqueueMarker, enqueue_marker);
    REPLACE(api->core.clEnqueueWaitForEvents, enqueue_wait);
    REPLACE(api->core.clFinish, finish);
    REPLACE(api->core.clFlush, flush);
    REPLACE(api->core.clReleaseCommandQueue, release_queue);
    REPLACE(api->core.clWaitForEvents, wait_for_events);
    REPLACE(api->core.clSetEventCallback, set_event_callback);
    REPLACE(api->core.clGetEventInfo, get_event_info);
    REPLACE(api->core.clSetMemObjectDestructorCallback, set_destructor);
    REPLACE(api->core.clSVMAlloc, svm_alloc);
    REPLACE(api->core.clGetExtensionFunctionAddressForPlatform, find_function);
}
