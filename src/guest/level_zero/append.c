/* The commands that programs append to lists. */
#include "guest/level_zero/list.h"

#include <string.h>

/* The last parameters of most commands, and the arguments that pass them on. */
#define EVENT_PARAMETERS ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits
#define EVENTS signal, wait_count, waits

/* The checks that most commands share. `pointers` is true if no required pointer is NULL. */
#define BEGIN_COMMAND(pointers)                                                                    \
    NEED_HANDLE(list);                                                                             \
    NEED_POINTER(pointers);                                                                        \
    ze_result_t result = list_check_waits(wait_count, waits);                                      \
    if (result)                                                                                    \
    return result

/* A stream runs its commands in order anyway, so a barrier only has to wait and signal. */
static ze_result_t barrier(ze_command_list_handle_t list, EVENT_PARAMETERS)
{
    BEGIN_COMMAND(true);
    return list_append(list, command_new(COMMAND_ORDER, EVENTS));
}

static ze_result_t ranges_barrier(ze_command_list_handle_t list, uint32_t count,
                                  const size_t *sizes, const void **ranges, EVENT_PARAMETERS)
{
    (void)count;
    BEGIN_COMMAND(sizes && ranges);
    return barrier(list, EVENTS);
}

static ze_result_t signal_event(ze_command_list_handle_t list, ze_event_handle_t event)
{
    NEED_HANDLE(event);
    return barrier(list, event, 0, NULL);
}

static ze_result_t wait_on_events(ze_command_list_handle_t list, uint32_t count,
                                  ze_event_handle_t *events)
{
    NEED_HANDLE(list);
    NEED_POINTER(events);
    return barrier(list, NULL, count, events);
}

static ze_result_t reset_event(ze_command_list_handle_t list, ze_event_handle_t event)
{
    NEED_HANDLE(list && event);
    NEED(!event->counts, INVALID_ARGUMENT);
    struct command *command = command_new(COMMAND_RESET, NULL, 0, NULL);
    command->subject = event_retain(event);
    return list_append(list, command);
}

static ze_result_t launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                          const ze_group_count_t *groups, EVENT_PARAMETERS)
{
    NEED_HANDLE(kernel);
    BEGIN_COMMAND(groups);
    struct launch *recorded = NULL;
    if ((result = launch_record(kernel, groups, &recorded)))
        return result;
    struct command *command = command_new(recorded ? COMMAND_LAUNCH : COMMAND_ORDER, EVENTS);
    command->launch = recorded;
    return list_append(list, command);
}

static struct command *new_copy(void *to, const void *from, size_t size, EVENT_PARAMETERS)
{
    struct command *command = command_new(size ? COMMAND_COPY : COMMAND_ORDER, EVENTS);
    command->to = to;
    command->size = size;
    command->copy.from = from;
    command->copy.rows = command->copy.slices = 1;
    return command;
}

static ze_result_t copy(ze_command_list_handle_t list, void *to, const void *from, size_t size,
                        EVENT_PARAMETERS)
{
    BEGIN_COMMAND(to && from);
    /* OpenCL refuses a copy onto itself, which changes nothing. */
    return list_append(list, new_copy(to, from, to == from ? 0 : size, EVENTS));
}

static ze_result_t copy_from_context(ze_command_list_handle_t list, void *to,
                                     ze_context_handle_t context, const void *from, size_t size,
                                     EVENT_PARAMETERS)
{
    NEED_HANDLE(context);
    return copy(list, to, from, size, EVENTS);
}

/* A region with no depth has two dimensions, and ignores the pitch of slices. */
static size_t start_of(const ze_copy_region_t *region, size_t row, size_t slice)
{
    return region->originX + region->originY * row + (region->depth ? region->originZ * slice : 0);
}

static ze_result_t copy_region(ze_command_list_handle_t list, void *to,
                               const ze_copy_region_t *to_region, uint32_t to_row,
                               uint32_t to_slice, const void *from, const ze_copy_region_t *region,
                               uint32_t from_row, uint32_t from_slice, EVENT_PARAMETERS)
{
    BEGIN_COMMAND(to && to_region && from && region);
    NEED(region->width == to_region->width && region->height == to_region->height &&
             region->depth == to_region->depth,
         INVALID_ARGUMENT);
    struct command *command = new_copy((char *)to + start_of(to_region, to_row, to_slice),
                                       (const char *)from + start_of(region, from_row, from_slice),
                                       region->height ? region->width : 0, EVENTS);
    command->copy.rows = region->height;
    command->copy.slices = region->depth ? region->depth : 1;
    command->copy.to_row = to_row;
    command->copy.to_slice = to_slice;
    command->copy.from_row = from_row;
    command->copy.from_slice = from_slice;
    return list_append(list, command);
}

static ze_result_t fill(ze_command_list_handle_t list, void *to, const void *pattern,
                        size_t pattern_size, size_t size, EVENT_PARAMETERS)
{
    BEGIN_COMMAND(to && pattern);
    NEED(pattern_size && pattern_size <= LARGEST_PATTERN && !(pattern_size & (pattern_size - 1)),
         INVALID_SIZE);
    struct command *command = command_new(size ? COMMAND_FILL : COMMAND_ORDER, EVENTS);
    command->to = to;
    command->size = size;
    memcpy(command->pattern.bytes, pattern, command->pattern.size = pattern_size);
    return list_append(list, command);
}

/* These two are only hints, and do nothing: on a CPU there is no memory to migrate. */
static ze_result_t prefetch(ze_command_list_handle_t list, const void *address, size_t size)
{
    (void)size;
    NEED_HANDLE(list);
    NEED_POINTER(address);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t advise(ze_command_list_handle_t list, ze_device_handle_t device,
                          const void *address, size_t size, ze_memory_advice_t advice)
{
    (void)advice;
    NEED_HANDLE(device);
    return prefetch(list, address, size);
}

static ze_result_t write_time(ze_command_list_handle_t list, uint64_t *to, EVENT_PARAMETERS)
{
    BEGIN_COMMAND(to);
    struct command *command = command_new(COMMAND_WRITE_TIME, EVENTS);
    command->to = (char *)to;
    return list_append(list, command);
}

static ze_result_t write_times(ze_command_list_handle_t list, uint32_t count,
                               ze_event_handle_t *events, void *to, const size_t *offsets,
                               EVENT_PARAMETERS)
{
    BEGIN_COMMAND(events && to);
    for (uint32_t i = 0; i < count; i++) {
        NEED_HANDLE(events[i]);
        NEED(events[i]->has_times, INVALID_SYNCHRONIZATION_OBJECT);
    }
    result = barrier(list, NULL, wait_count, waits);
    for (uint32_t i = 0; !result && i < count; i++) {
        struct command *command = command_new(COMMAND_WRITE_TIMES, NULL, 0, NULL);
        command->subject = event_retain(events[i]);
        command->to =
            (char *)to + (offsets ? offsets[i] : i * sizeof(ze_kernel_timestamp_result_t));
        result = list_append(list, command);
    }
    return result ? result : barrier(list, signal, 0, NULL);
}

void append_attach(ze_dditable_t *api, ze_api_version_t version)
{
    (void)version;
    api->CommandList.pfnAppendBarrier = barrier;
    api->CommandList.pfnAppendMemoryRangesBarrier = ranges_barrier;
    api->CommandList.pfnAppendSignalEvent = signal_event;
    api->CommandList.pfnAppendWaitOnEvents = wait_on_events;
    api->CommandList.pfnAppendEventReset = reset_event;
    api->CommandList.pfnAppendLaunchKernel = launch;
    api->CommandList.pfnAppendMemoryCopy = copy;
    api->CommandList.pfnAppendMemoryCopyFromContext = copy_from_context;
    api->CommandList.pfnAppendMemoryCopyRegion = copy_region;
    api->CommandList.pfnAppendMemoryFill = fill;
    api->CommandList.pfnAppendMemoryPrefetch = prefetch;
    api->CommandList.pfnAppendMemAdvise = advise;
    api->CommandList.pfnAppendWriteGlobalTimestamp = write_time;
    api->CommandList.pfnAppendQueryKernelTimestamps = write_times;
}
