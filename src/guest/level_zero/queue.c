/* Command queues, and their fences. */
#include "guest/level_zero/list.h"

#include <stdlib.h>

struct _ze_command_queue_handle_t {
    struct stream *stream;
};

struct _ze_fence_handle_t {
    ze_command_queue_handle_t queue;
    bool is_set;
    struct mark *signal;
};

static ze_result_t create(ze_context_handle_t context, ze_device_handle_t device,
                          const ze_command_queue_desc_t *description,
                          ze_command_queue_handle_t *out)
{
    NEED_HANDLE(context && device);
    NEED_POINTER(description && out);
    struct _ze_command_queue_handle_t queue = {0};
    ze_result_t result = stream_create(description, &queue.stream);
    if (!result)
        *out = copied(&queue, sizeof queue);
    return result;
}

static ze_result_t destroy(ze_command_queue_handle_t queue)
{
    NEED_HANDLE(queue);
    stream_destroy(queue->stream);
    free(queue);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t execute(ze_command_queue_handle_t queue, uint32_t count,
                           ze_command_list_handle_t *lists, ze_fence_handle_t fence)
{
    NEED_HANDLE(queue);
    ze_result_t result = lists_check(count, lists);
    if (result)
        return result;
    NEED(!fence || fence->queue == queue, INVALID_SYNCHRONIZATION_OBJECT);
    marks_lock();
    result = lists_add_to(queue->stream, count, lists);
    if (fence && !result) {
        fence->is_set = true;
        mark_replace(&fence->signal, stream_end(queue->stream));
    }
    ze_result_t waited = stream_flush(queue->stream);
    marks_unlock();
    return result ? result : waited;
}

static ze_result_t synchronize(ze_command_queue_handle_t queue, uint64_t timeout)
{
    NEED_HANDLE(queue);
    return stream_wait(queue->stream, timeout);
}

DEFINE_GETTER(get_engine, ze_command_queue_handle_t, uint32_t, 0)

static ze_result_t create_fence(ze_command_queue_handle_t queue, const ze_fence_desc_t *description,
                                ze_fence_handle_t *out)
{
    NEED_HANDLE(queue);
    NEED_POINTER(description && out);
    NEED(description->flags <= ZE_FENCE_FLAG_SIGNALED, INVALID_ENUMERATION);
    struct _ze_fence_handle_t fence = {queue, .is_set = description->flags};
    *out = copied(&fence, sizeof fence);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_fence(ze_fence_handle_t fence)
{
    NEED_HANDLE(fence);
    mark_release(fence->signal);
    free(fence);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t reset_fence(ze_fence_handle_t fence)
{
    NEED_HANDLE(fence);
    marks_lock();
    fence->is_set = false;
    mark_replace(&fence->signal, NULL);
    marks_unlock();
    return ZE_RESULT_SUCCESS;
}

static ze_result_t wait_for_fence(ze_fence_handle_t fence, uint64_t timeout)
{
    NEED_HANDLE(fence);
    const struct deadline deadline = deadline_in(timeout);
    marks_lock();
    while (!fence->is_set && marks_sleep(&deadline))
        continue;
    ze_result_t result = fence->is_set ? mark_wait(fence->signal, &deadline) : ZE_RESULT_NOT_READY;
    marks_unlock();
    return result;
}

static ze_result_t query_fence(ze_fence_handle_t fence)
{
    return wait_for_fence(fence, 0);
}

void queue_attach(ze_dditable_t *api, ze_api_version_t version)
{
    api->CommandQueue.pfnCreate = create;
    api->CommandQueue.pfnDestroy = destroy;
    api->CommandQueue.pfnExecuteCommandLists = execute;
    api->CommandQueue.pfnSynchronize = synchronize;
    api->Fence.pfnCreate = create_fence;
    api->Fence.pfnDestroy = destroy_fence;
    api->Fence.pfnReset = reset_fence;
    api->Fence.pfnHostSynchronize = wait_for_fence;
    api->Fence.pfnQueryStatus = query_fence;
    if (version >= ZE_API_VERSION_1_9)
        api->CommandQueue.pfnGetOrdinal = api->CommandQueue.pfnGetIndex = get_engine;
}
