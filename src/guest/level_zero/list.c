#include "guest/level_zero/list.h"

#include <stdlib.h>

struct _ze_command_list_handle_t {
    ze_context_handle_t context;
    struct stream *stream; /* NULL unless it is immediate */
    struct command **commands;
    size_t count, room;
    bool is_closed;
};

static ze_result_t create(ze_context_handle_t context, ze_device_handle_t device,
                          const ze_command_list_desc_t *description, ze_command_list_handle_t *out)
{
    NEED_HANDLE(context && device);
    NEED_POINTER(description && out);
    NEED(!description->commandQueueGroupOrdinal, INVALID_ARGUMENT);
    if (chained(description->pNext, ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_LIST_EXP_DESC))
        return UNSUPPORTED("a mutable command list");
    *out = zeroed(1, sizeof **out);
    (*out)->context = context;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create_immediate(ze_context_handle_t context, ze_device_handle_t device,
                                    const ze_command_queue_desc_t *description,
                                    ze_command_list_handle_t *out)
{
    NEED_HANDLE(context && device);
    NEED_POINTER(description && out);
    struct _ze_command_list_handle_t list = {.context = context};
    ze_result_t result = stream_create(description, &list.stream);
    if (!result)
        *out = copied(&list, sizeof list);
    return result;
}

static ze_result_t reset(ze_command_list_handle_t list)
{
    NEED_HANDLE(list);
    while (list->count)
        command_release(list->commands[--list->count]);
    list->is_closed = false;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t close_list(ze_command_list_handle_t list)
{
    NEED_HANDLE(list);
    list->is_closed = true;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy(ze_command_list_handle_t list)
{
    NEED_HANDLE(list);
    reset(list);
    if (list->stream)
        stream_destroy(list->stream);
    free(list->commands);
    free(list);
    return ZE_RESULT_SUCCESS;
}

ze_result_t list_append(ze_command_list_handle_t list, struct command *command)
{
    ze_result_t result = ZE_RESULT_SUCCESS;
    if (list->stream) {
        marks_lock();
        result = stream_add(list->stream, command);
        ze_result_t waited = stream_flush(list->stream);
        result = result ? result : waited;
        marks_unlock();
    } else if (list->is_closed) {
        result = ZE_RESULT_ERROR_INVALID_ARGUMENT;
    } else {
        if (list->count == list->room)
            list->commands =
                resized(list->commands, list->room = 2 * list->room + 8, sizeof(struct command *));
        list->commands[list->count++] = command;
        return ZE_RESULT_SUCCESS;
    }
    command_release(command);
    return result;
}

ze_result_t list_check_waits(uint32_t count, const ze_event_handle_t *waits)
{
    NEED(waits || !count, INVALID_SIZE);
    for (uint32_t i = 0; i < count; i++)
        NEED_HANDLE(waits[i]);
    return ZE_RESULT_SUCCESS;
}

ze_result_t lists_check(uint32_t count, const ze_command_list_handle_t *lists)
{
    NEED_POINTER(lists);
    NEED(count, INVALID_SIZE);
    for (uint32_t i = 0; i < count; i++) {
        NEED_HANDLE(lists[i]);
        NEED(!lists[i]->stream, INVALID_COMMAND_LIST_TYPE);
        NEED(lists[i]->is_closed, INVALID_ARGUMENT);
    }
    return ZE_RESULT_SUCCESS;
}

ze_result_t lists_add_to(struct stream *stream, uint32_t count,
                         const ze_command_list_handle_t *lists)
{
    ze_result_t result = ZE_RESULT_SUCCESS;
    for (uint32_t i = 0; i < count; i++)
        for (size_t k = 0; !result && k < lists[i]->count; k++)
            result = stream_add(stream, lists[i]->commands[k]);
    return result;
}

static ze_result_t append_lists(ze_command_list_handle_t list, uint32_t count,
                                ze_command_list_handle_t *lists, ze_event_handle_t signal,
                                uint32_t wait_count, ze_event_handle_t *waits)
{
    NEED_HANDLE(list);
    NEED(list->stream, INVALID_ARGUMENT);
    ze_result_t result = lists_check(count, lists);
    if (result || (result = list_check_waits(wait_count, waits)) ||
        (result = list_append(list, command_new(COMMAND_ORDER, NULL, wait_count, waits))))
        return result;
    marks_lock();
    result = lists_add_to(list->stream, count, lists);
    marks_unlock();
    ze_result_t last =
        list_append(list, command_new(COMMAND_ORDER, result ? NULL : signal, 0, NULL));
    return result ? result : last;
}

static ze_result_t synchronize(ze_command_list_handle_t list, uint64_t timeout)
{
    NEED_HANDLE(list);
    NEED(list->stream, INVALID_ARGUMENT);
    return stream_wait(list->stream, timeout);
}

DEFINE_GETTER(get_device, ze_command_list_handle_t, ze_device_handle_t, &the_device)
DEFINE_GETTER(get_context, ze_command_list_handle_t, ze_context_handle_t, object->context)
DEFINE_GETTER(get_engine, ze_command_list_handle_t, uint32_t, 0)
DEFINE_GETTER(is_immediate, ze_command_list_handle_t, ze_bool_t, object->stream != NULL)

void list_attach(ze_dditable_t *api, ze_api_version_t version)
{
    api->CommandList.pfnCreate = create;
    api->CommandList.pfnCreateImmediate = create_immediate;
    api->CommandList.pfnReset = reset;
    api->CommandList.pfnClose = close_list;
    api->CommandList.pfnDestroy = destroy;
    if (version >= ZE_API_VERSION_1_6)
        api->CommandList.pfnHostSynchronize = synchronize;
    if (version >= ZE_API_VERSION_1_9) {
        api->CommandList.pfnGetDeviceHandle = get_device;
        api->CommandList.pfnGetContextHandle = get_context;
        api->CommandList.pfnGetOrdinal = api->CommandList.pfnImmediateGetIndex = get_engine;
        api->CommandList.pfnIsImmediate = is_immediate;
        api->CommandListExp.pfnImmediateAppendCommandListsExp = append_lists;
    }
}
