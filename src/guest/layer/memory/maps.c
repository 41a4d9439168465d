/* The stage that turns a map into a read, and an unmap into a write. */
#include "guest/layer/commands.h"
#include "guest/layer/images.h"
#include "guest/layer/memory/views.h"
#include "guest/layer/ordering/gates.h"
#include "guest/layer/stages.h"
#include "guest/layer/system.h"
#include "guest/layer/text.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define MAP_FOR_WRITING (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)

/* unmap() never copies a larger view, so a mapped buffer takes at most twice its size. */
enum { LARGEST_SNAPSHOT = 4 << 20 };

static struct api next;
/* Counts the non-blocking transfers to or from the program's memory. A view notes the count when it
 * is mapped. If the count is unchanged later, no command can be using the view's memory. Maps and
 * unmaps of an object with CL_MEM_USE_HOST_PTR count too, since its memory may be a view of another
 * object. */
static _Atomic uint64_t transfers = 1;
static atomic_long unset_user_events;

#define DEFINE_TRANSFER(name, parameters, arguments)                                               \
    static cl_int CL_API_CALL on_##name(cl_command_queue queue,                                    \
                                        UNWRAP parameters EVENT_PARAMETERS)                        \
    {                                                                                              \
        if (!blocking)                                                                             \
            transfers++;                                                                           \
        return next.core.name(queue, UNWRAP arguments EVENTS);                                     \
    }
TRANSFER_COMMANDS(DEFINE_TRANSFER)

static struct object *separate_object(cl_mem mem)
{
    struct object *object = objects_find(mem, OBJECT_MEMORY);
    return object && object->memory.is_separate ? object : NULL;
}

/* The queue if it runs its commands in order, else NULL. */
static cl_command_queue if_in_order(cl_command_queue queue)
{
    const struct object *object = objects_find(queue, OBJECT_QUEUE);
    return object && !object->queue.is_out_of_order ? queue : NULL;
}

static void show_as(const cl_event *event, cl_command_type type)
{
    if (!event)
        return;
    system_lock(LOCK_OBJECTS);
    struct object *object = objects_find_locked(*event, OBJECT_EVENT);
    if (!object)
        object = objects_add_locked(*event, (struct object){.kind = OBJECT_EVENT});
    object->event.shown_type = type;
    system_unlock(LOCK_OBJECTS);
}

/* Runtimes differ in whether the row pitch or the slice pitch separates the layers of a 1D array,
 * so we pass the same value for both. */
static size_t row_step(const struct memory_state *image, const struct view *view)
{
    return image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? view->slice_pitch : view->row_pitch;
}

static cl_int read_view(cl_command_queue queue, const struct object *object,
                        const struct view *view, cl_bool blocking, EVENT_PARAMETERS)
{
    cl_mem mem = objects_handle(object);
    if (object->memory.type == CL_MEM_OBJECT_BUFFER)
        return next.core.clEnqueueReadBuffer(queue, mem, blocking, view->origin[0], view->size,
                                             view->pointer, EVENTS);
    return next.core.clEnqueueReadImage(queue, mem, blocking, view->origin, view->region,
                                        row_step(&object->memory, view), view->slice_pitch,
                                        view->pointer, EVENTS);
}

static cl_int write_view(cl_command_queue queue, const struct object *object,
                         const struct view *view, const void *bytes, EVENT_PARAMETERS)
{
    cl_mem mem = objects_handle(object);
    /* A read-only view needs no write, but its unmap must still be a command. A marker serves only
     * in an in-order queue. In any other, a marker with no events waits for every command, and
     * runtimes let one with events overtake a barrier. A marker also does not keep the object
     * alive, and the program may free its own memory with the object. A migration has none of these
     * faults. */
    if (view->flags == CL_MAP_READ)
        return view->block && if_in_order(queue)
                   ? next.core.clEnqueueMarkerWithWaitList(queue, EVENTS)
                   : next.core.clEnqueueMigrateMemObjects(queue, 1, &mem, 0, EVENTS);
    if (object->memory.type == CL_MEM_OBJECT_BUFFER)
        return next.core.clEnqueueWriteBuffer(queue, mem, CL_FALSE, view->origin[0], view->size,
                                              bytes, EVENTS);
    return next.core.clEnqueueWriteImage(queue, mem, CL_FALSE, view->origin, view->region,
                                         row_step(&object->memory, view), view->slice_pitch, bytes,
                                         EVENTS);
}

static cl_int allows_map(const struct memory_state *memory, cl_map_flags flags)
{
    if (flags > CL_MAP_WRITE_INVALIDATE_REGION)
        return CL_INVALID_VALUE;
    return ((flags & CL_MAP_READ) && memory->host_access == CL_MEM_HOST_WRITE_ONLY) ||
                   ((flags & MAP_FOR_WRITING) && memory->host_access == CL_MEM_HOST_READ_ONLY)
               ? CL_INVALID_OPERATION
               : CL_SUCCESS;
}

static void *map(cl_command_queue queue, struct object *object, struct view view, cl_bool blocking,
                 EVENT_PARAMETERS, cl_int *errcode_ret)
{
    if (fails(errcode_ret, allows_map(&object->memory, view.flags)) ||
        (!view.pointer && !views_give_block(object, &view, if_in_order(queue)) &&
         fails(errcode_ret, CL_MAP_FAILURE)))
        return NULL;
    /* A map with no flags normally counts as a write, but the host may not write to this object. */
    if (!view.flags && object->memory.host_access == CL_MEM_HOST_READ_ONLY)
        view.flags = CL_MAP_READ;
    if (fails(errcode_ret, read_view(queue, object, &view, blocking, EVENTS))) {
        views_retire(object, &view, NULL, NULL);
        return NULL;
    }
    if (view.flags == CL_MAP_WRITE_INVALIDATE_REGION && blocking && view.block)
        memset(view.pointer, POISON, view.size);
    transfers += !blocking && !view.block;
    view.transfers = blocking ? transfers : 0;
    views_add(object, &view);
    show_as(event, object->memory.element ? CL_COMMAND_MAP_IMAGE : CL_COMMAND_MAP_BUFFER);
    if (errcode_ret)
        *errcode_ret = CL_SUCCESS;
    return view.pointer;
}

static bool lies_within(size_t offset, size_t size, size_t whole)
{
    return size && offset < whole && size <= whole - offset;
}

static void *CL_API_CALL map_buffer(cl_command_queue queue, cl_mem mem, cl_bool blocking,
                                    cl_map_flags flags, size_t offset, size_t size,
                                    EVENT_PARAMETERS, cl_int *errcode_ret)
{
    struct object *object = separate_object(mem);
    if (!object || object->memory.type != CL_MEM_OBJECT_BUFFER)
        return next.core.clEnqueueMapBuffer(queue, mem, blocking, flags, offset, size, EVENTS,
                                            errcode_ret);
    const struct memory_state *buffer = &object->memory;
    if (!lies_within(offset, size, buffer->size) && fails(errcode_ret, CL_INVALID_VALUE))
        return NULL;
    const struct view view = {.pointer = buffer->host ? buffer->host + offset : NULL,
                              .size = size,
                              .origin = {offset},
                              .flags = flags};
    return map(queue, object, view, blocking, EVENTS, errcode_ret);
}

/* Works out an image view's pitches, size and pointer. In the program's own memory a view has the
 * image's pitches; in a block it is tightly packed. False if the region is outside the image. */
static bool lay_out(const struct memory_state *image, const size_t *origin, const size_t *region,
                    struct view *view)
{
    size_t offset = 0, rows = image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : region[1];
    view->row_pitch = image->host ? image->row_pitch : region[0] * image->element;
    view->slice_pitch = image->host                     ? image->slice_pitch
                        : image_has_slices(image->type) ? view->row_pitch * rows
                                                        : 0;
    const size_t steps[] = {image->element, row_step(image, view), view->slice_pitch};
    view->size = image->element;
    for (size_t i = 0; i < COUNT(steps); i++) {
        if (!lies_within(origin[i], region[i], image->extent[i]))
            return false;
        offset += (view->origin[i] = origin[i]) * steps[i];
        view->size += ((view->region[i] = region[i]) - 1) * steps[i];
    }
    view->pointer = image->host ? image->host + offset : NULL;
    return true;
}

static void *CL_API_CALL map_image(cl_command_queue queue, cl_mem mem, cl_bool blocking,
                                   cl_map_flags flags, const size_t *origin, const size_t *region,
                                   size_t *row_pitch, size_t *slice_pitch, EVENT_PARAMETERS,
                                   cl_int *errcode_ret)
{
    struct object *object = separate_object(mem);
    struct view view = {.flags = flags};
    if (!object || object->memory.type == CL_MEM_OBJECT_BUFFER)
        return next.core.clEnqueueMapImage(queue, mem, blocking, flags, origin, region, row_pitch,
                                           slice_pitch, EVENTS, errcode_ret);
    bool is_valid = origin && region && row_pitch &&
                    lay_out(&object->memory, origin, region, &view) &&
                    (slice_pitch || !view.slice_pitch);
    if (!is_valid) {
        fails(errcode_ret, CL_INVALID_VALUE);
        return NULL;
    }
    *row_pitch = view.row_pitch;
    if (slice_pitch)
        *slice_pitch = view.slice_pitch;
    return map(queue, object, view, blocking, EVENTS, errcode_ret);
}

static void CL_CALLBACK free_snapshot(cl_event event, cl_int state, void *snapshot)
{
    (void)event, (void)state;
    free(snapshot);
}

/* The view ends during this call if no command can be using its memory and the program cannot be
 * delaying the unmap with an event. A later write through the pointer is then lost, and a later
 * read gets poison. Otherwise the view ends when the unmap runs. */
static cl_int CL_API_CALL unmap(cl_command_queue queue, cl_mem mem, void *pointer, EVENT_PARAMETERS)
{
    struct object *object = separate_object(mem);
    struct view view;
    cl_event own = NULL, *done = event ? event : &own;
    if (!object)
        return next.core.clEnqueueUnmapMemObject(queue, mem, pointer, EVENTS);
    if (!views_take(object, pointer, &view))
        return CL_INVALID_VALUE;
    bool writes = view.flags != CL_MAP_READ;
    bool ends_now = view.transfers == transfers && !num_events && !unset_user_events &&
                    !gates_have_given_up() && (!writes || view.size <= LARGEST_SNAPSHOT);
    void *snapshot = ends_now && writes ? memcpy(zeroed(view.size), pointer, view.size) : NULL;
    cl_int status = write_view(queue, object, &view, snapshot ? snapshot : pointer, num_events,
                               wait_list, done);
    if (status) {
        free(snapshot);
        views_add(object, &view);
        return status;
    }
    transfers += writes && !snapshot && !view.block;
    if (snapshot)
        runtime.core.clSetEventCallback(*done, CL_COMPLETE, free_snapshot, snapshot);
    views_retire(object, &view, if_in_order(queue), ends_now ? NULL : *done);
    show_as(event, CL_COMMAND_UNMAP_MEM_OBJECT);
    if (own)
        next.core.clReleaseEvent(own);
    return CL_SUCCESS;
}

static cl_int CL_API_CALL get_memory_info(cl_mem mem, cl_mem_info name, QUERY_PARAMETERS)
{
    const struct object *object = name == CL_MEM_MAP_COUNT ? separate_object(mem) : NULL;
    return object ? ANSWER(cl_uint, views_count(object))
                  : next.core.clGetMemObjectInfo(mem, name, QUERY);
}

static cl_int CL_API_CALL get_event_info(cl_event event, cl_event_info name, QUERY_PARAMETERS)
{
    const struct object *object =
        name == CL_EVENT_COMMAND_TYPE ? objects_find(event, OBJECT_EVENT) : NULL;
    return object && object->event.shown_type ? ANSWER(cl_command_type, object->event.shown_type)
                                              : next.core.clGetEventInfo(event, name, QUERY);
}

static cl_event CL_API_CALL create_user_event(cl_context context, cl_int *errcode_ret)
{
    cl_event event = next.core.clCreateUserEvent(context, errcode_ret);
    unset_user_events += event != NULL;
    return event;
}

static cl_int CL_API_CALL set_user_event(cl_event event, cl_int state)
{
    cl_int status = next.core.clSetUserEventStatus(event, state);
    unset_user_events -= status == CL_SUCCESS;
    return status;
}

void maps_attach(struct api *api)
{
    next = *api;
    TRANSFER_COMMANDS(REPLACE_COMMAND)
    REPLACE(api->core.clEnqueueMapBuffer, map_buffer);
    REPLACE(api->core.clEnqueueMapImage, map_image);
    REPLACE(api->core.clEnqueueUnmapMemObject, unmap);
    REPLACE(api->core.clGetMemObjectInfo, get_memory_info);
    REPLACE(api->core.clGetEventInfo, get_event_info);
    REPLACE(api->core.clCreateUserEvent, create_user_event);
    REPLACE(api->core.clSetUserEventStatus, set_user_event);
}
