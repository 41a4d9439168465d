/* What programs do with events and their pools on the host. */
#include "guest/level_zero/event.h"
#include "guest/level_zero/stream.h"

#include <stdlib.h>

struct _ze_event_pool_handle_t {
    ze_context_handle_t context;
    ze_event_pool_flags_t flags;
    uint32_t size;
    bool counts;
};

static ze_result_t create_pool(ze_context_handle_t context, const ze_event_pool_desc_t *description,
                               uint32_t device_count, ze_device_handle_t *devices,
                               ze_event_pool_handle_t *out)
{
    NEED_HANDLE(context);
    NEED_POINTER(description && out);
    NEED(description->flags < 2 * ZE_EVENT_POOL_FLAG_KERNEL_MAPPED_TIMESTAMP, INVALID_ENUMERATION);
    NEED(description->count && (devices || !device_count), INVALID_SIZE);
    if (description->flags & (ZE_EVENT_POOL_FLAG_IPC | ZE_EVENT_POOL_FLAG_KERNEL_MAPPED_TIMESTAMP))
        return UNSUPPORTED("an event pool for other processes, or with mapped timestamps,");
    *out = zeroed(1, sizeof **out);
    **out = (struct _ze_event_pool_handle_t){
        context, description->flags, description->count,
        chained(description->pNext, ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC)};
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_pool(ze_event_pool_handle_t pool)
{
    NEED_HANDLE(pool);
    free(pool);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create(ze_event_pool_handle_t pool, const ze_event_desc_t *description,
                          ze_event_handle_t *out)
{
    NEED_HANDLE(pool);
    NEED_POINTER(description && out);
    NEED((description->signal | description->wait) < 2 * ZE_EVENT_SCOPE_FLAG_HOST,
         INVALID_ENUMERATION);
    NEED(description->index < pool->size, INVALID_ARGUMENT);
    ze_event_handle_t event = *out = zeroed(1, sizeof *event);
    event->references = 1;
    event->is_set = event->counts = pool->counts;
    event->has_times = pool->flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP;
    event->pool = pool;
    event->signal_scope = description->signal;
    event->wait_scope = description->wait;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy(ze_event_handle_t event)
{
    NEED_HANDLE(event);
    event_release(event);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t host_signal(ze_event_handle_t event)
{
    NEED_HANDLE(event);
    if (event->counts)
        return UNSUPPORTED("signalling a counter-based event on the host");
    marks_lock();
    event_signal_at(event, NULL);
    streams_resume();
    marks_unlock();
    return ZE_RESULT_SUCCESS;
}

static ze_result_t host_reset(ze_event_handle_t event)
{
    NEED_HANDLE(event);
    if (event->counts)
        return UNSUPPORTED("resetting a counter-based event");
    marks_lock();
    event_signal_at(event, NULL);
    event->is_set = false;
    marks_unlock();
    return ZE_RESULT_SUCCESS;
}

static bool is_on_its_way(ze_event_handle_t event)
{
    return event->is_set && (!event->reset || mark_status(event->reset) == ZE_RESULT_NOT_READY);
}

static ze_result_t synchronize(ze_event_handle_t event, uint64_t timeout)
{
    NEED_HANDLE(event);
    const struct deadline deadline = deadline_in(timeout);
    bool has_time = true;
    marks_lock();
    while (has_time && !is_on_its_way(event))
        has_time = marks_sleep(&deadline);
    ze_result_t result = has_time ? mark_wait(event->signal, &deadline) : ZE_RESULT_NOT_READY;
    marks_unlock();
    return result;
}

static ze_result_t query(ze_event_handle_t event)
{
    return synchronize(event, 0);
}

static ze_result_t query_times(ze_event_handle_t event, ze_kernel_timestamp_result_t *out)
{
    NEED_HANDLE(event);
    NEED_POINTER(out);
    NEED(event->has_times, INVALID_SYNCHRONIZATION_OBJECT);
    marks_lock();
    ze_result_t result = is_on_its_way(event) ? mark_status(event->signal) : ZE_RESULT_NOT_READY;
    if (!result)
        result = mark_times(event->signal, out);
    marks_unlock();
    return result;
}

DEFINE_GETTER(get_pool, ze_event_handle_t, ze_event_pool_handle_t, object->pool)
DEFINE_GETTER(get_signal_scope, ze_event_handle_t, ze_event_scope_flags_t, object->signal_scope)
DEFINE_GETTER(get_wait_scope, ze_event_handle_t, ze_event_scope_flags_t, object->wait_scope)
DEFINE_GETTER(get_context, ze_event_pool_handle_t, ze_context_handle_t, object->context)
DEFINE_GETTER(get_flags, ze_event_pool_handle_t, ze_event_pool_flags_t, object->flags)

void event_attach(ze_dditable_t *api, ze_api_version_t version)
{
    api->EventPool.pfnCreate = create_pool;
    api->EventPool.pfnDestroy = destroy_pool;
    api->Event.pfnCreate = create;
    api->Event.pfnDestroy = destroy;
    api->Event.pfnHostSignal = host_signal;
    api->Event.pfnHostReset = host_reset;
    api->Event.pfnHostSynchronize = synchronize;
    api->Event.pfnQueryStatus = query;
    api->Event.pfnQueryKernelTimestamp = query_times;
    if (version >= ZE_API_VERSION_1_9) {
        api->Event.pfnGetEventPool = get_pool;
        api->Event.pfnGetSignalScope = get_signal_scope;
        api->Event.pfnGetWaitScope = get_wait_scope;
        api->EventPool.pfnGetContextHandle = get_context;
        api->EventPool.pfnGetFlags = get_flags;
    }
}
