#include "like/library/mapping.h"

#include "like/library/memory.h"
#include "like/library/system.h"
#include "like/library/text.h"
#include "like/library/waiting.h"

#include <stdlib.h>
#include <string.h>

enum { MAP_READ = 1, MAP_WRITE = 2, MAP_INVALIDATE = 4 };
enum { COMMAND_MAP_BUFFER = 0x11fb, COMMAND_MAP_IMAGE, COMMAND_UNMAP };
/* As a float or a double, this is not a number. */
enum { POISON = 0xff };

struct mapping {
    struct mapping *next;
    struct memory *memory;
    char *view;
    size_t size; /* from its first byte on the host to its last */
    size_t origin[3], region[3];
    uint64_t flags;
    bool may_be_in_use; /* by a command that has not ended */
};

static struct mapping *mappings; /* under the lock; the newest first */

void mapping_note_transfer(const void *host)
{
    system_lock();
    for (struct mapping *each = mappings; each; each = each->next)
        each->may_be_in_use |= (uintptr_t)host - (uintptr_t)each->view < each->size;
    system_unlock();
}

void mapping_drop_all(handle object)
{
    for (struct mapping **at = &mappings, *each; (each = *at);) {
        bool goes = each->memory->record.object == object;
        if (goes) {
            *at = each->next;
            free(each);
        } else {
            at = &each->next;
        }
    }
}

/* Runtimes differ in which pitch they take for the layers of a 1D array. */
static size_t row_pitch_of(const struct memory *image)
{
    return image->type == IMAGE_1D_ARRAY ? image->slice_pitch : image->row_pitch;
}

static size_t slice_pitch_of(const struct memory *image)
{
    return image->slice_pitch < image->size ? image->slice_pitch : 0;
}

static int32_t copy(const struct mapping *mapping, struct command *command, bool to_host,
                    void *host)
{
    const struct memory *memory = mapping->memory;
    handle object = memory->record.object;
    size_t row = row_pitch_of(memory), slice = slice_pitch_of(memory);
    if (!memory->type && to_host)
        return ENQUEUE(*command, EnqueueReadBuffer, object, command->blocks, mapping->origin[0],
                       mapping->size, host, );
    if (!memory->type)
        return ENQUEUE(*command, EnqueueWriteBuffer, object, false, mapping->origin[0],
                       mapping->size, host, );
    if (to_host)
        return ENQUEUE(*command, EnqueueReadImage, object, command->blocks, mapping->origin,
                       mapping->region, row, slice, host, );
    return ENQUEUE(*command, EnqueueWriteImage, object, false, mapping->origin, mapping->region,
                   row, slice, host, );
}

static int32_t allows_map(const struct memory *memory, uint64_t flags)
{
    uint64_t made_with = 0;
    real.GetMemObjectInfo(memory->record.object, MEM_FLAGS, sizeof made_with, &made_with, NULL);
    if (flags > MAP_INVALIDATE)
        return CL_INVALID_VALUE;
    return ((flags & MAP_READ) && memory->host_may_not_read) ||
                   ((flags & ~(uint64_t)MAP_READ) && (made_with & MEM_HOST_READ_ONLY))
               ? CL_INVALID_OPERATION
               : 0;
}

static void *map(struct mapping wanted, size_t offset, struct command *command, int32_t *status)
{
    struct memory *memory = wanted.memory;
    int32_t result = offset >= memory->size || !wanted.size || wanted.size > memory->size - offset
                         ? CL_INVALID_VALUE
                         : allows_map(memory, wanted.flags);
    if (!result)
        result = copy(&wanted, command, true, wanted.view = memory_on_host(memory) + offset);
    if (status)
        *status = result;
    if (result)
        return NULL;
    if (wanted.flags == MAP_INVALIDATE && command->blocks && !memory->type && !memory->whole->host)
        memset(wanted.view, POISON, wanted.size);
    struct mapping *mapping = zeroed(sizeof *mapping);
    *mapping = wanted;
    mapping->may_be_in_use = !command->blocks;
    system_lock();
    mapping->next = mappings;
    mappings = mapping;
    memory->maps++;
    system_unlock();
    return wanted.view;
}

void *like_EnqueueMapBuffer(handle queue, handle buffer, uint32_t blocking, uint64_t flags,
                            size_t offset, size_t size, WAITS, int32_t *status)
{
    struct command command = TRANSFER;
    struct memory *memory = memory_find(buffer);
    command.shown_type = COMMAND_MAP_BUFFER;
    if (memory && !memory->type)
        return map(
            (struct mapping){.memory = memory, .size = size, .origin = {offset}, .flags = flags},
            offset, &command, status);
    command_begin(&command);
    void *view = real.EnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, command.count,
                                       command.waits, event, status);
    command_end(&command, !view);
    return view;
}

void *like_EnqueueMapImage(handle queue, handle image, uint32_t blocking, uint64_t flags, REGION,
                           size_t *row, size_t *slice, WAITS, int32_t *status)
{
    struct command command = TRANSFER;
    struct mapping wanted = {.memory = memory_find(image), .flags = flags};
    const struct memory *memory = wanted.memory;
    command.shown_type = COMMAND_MAP_IMAGE;
    if (!memory || !memory->type || !origin || !region || !row) {
        command_begin(&command);
        void *view = real.EnqueueMapImage(queue, image, blocking, flags, origin, region, row, slice,
                                          command.count, command.waits, event, status);
        command_end(&command, !view);
        return view;
    }
    size_t steps[] = {memory->element, row_pitch_of(memory), memory->slice_pitch}, offset = 0;
    wanted.size = memory->element;
    for (size_t i = 0; i < 3; i++) {
        offset += (wanted.origin[i] = origin[i]) * steps[i];
        wanted.size += ((wanted.region[i] = region[i]) - 1) * steps[i];
    }
    *row = memory->row_pitch;
    if (slice)
        *slice = slice_pitch_of(memory);
    return map(wanted, offset, &command, status);
}

/* `is_alone` says that no other map can show the same bytes. */
static struct mapping *take_mapping(struct memory *memory, const void *view, bool *is_alone)
{
    struct mapping **at = &mappings;
    system_lock();
    while (*at && ((*at)->memory != memory || (*at)->view != view))
        at = &(*at)->next;
    struct mapping *mapping = *at;
    if (mapping) {
        *at = mapping->next;
        memory->maps--;
    }
    *is_alone = true;
    for (const struct mapping *other = mappings; other; other = other->next)
        *is_alone &= other->memory->whole != memory->whole;
    system_unlock();
    return mapping;
}

static void free_when_done(handle event, int32_t status, void *block)
{
    (void)event, (void)status;
    free(block);
}

/* What the host writes after this call does not reach the device. */
static int32_t copy_back_snapshot(const struct mapping *mapping, struct command *command)
{
    void *snapshot = memcpy(zeroed(mapping->size), mapping->view, mapping->size);
    handle own = NULL;
    if (!command->event)
        command->event = &own;
    int32_t status = copy(mapping, command, false, snapshot);
    if (status)
        free(snapshot);
    else
        real.SetEventCallback(*command->event, 0, free_when_done, snapshot);
    if (own)
        like_ReleaseEvent(own);
    command->event = NULL;
    return status;
}

int32_t like_EnqueueUnmapMemObject(handle queue, handle object, void *view, WAITS)
{
    struct command command = COMMAND;
    struct memory *memory = memory_find(object);
    bool is_alone = false;
    command.shown_type = COMMAND_UNMAP;
    if (!memory)
        return ENQUEUE(command, EnqueueUnmapMemObject, object, view, );
    struct mapping *mapping = take_mapping(memory, view, &is_alone);
    if (!mapping)
        return CL_INVALID_VALUE;
    bool is_idle = !mapping->may_be_in_use && waiting_sees_all();
    command.touches_host = !is_idle && mapping->flags != MAP_READ;
    int32_t status = mapping->flags == MAP_READ ? ENQUEUE(command, EnqueueMarkerWithWaitList, )
                     : is_idle                  ? copy_back_snapshot(mapping, &command)
                                                : copy(mapping, &command, false, view);
    if (!status && is_idle && is_alone && !memory->whole->host)
        memset(view, POISON, mapping->size);
    free(mapping);
    return status;
}
