/* Events. Unlike OpenCL's, they exist before their command does, and can be reset and used again.
 */
#ifndef GUEST_LEVEL_ZERO_EVENT_H
#define GUEST_LEVEL_ZERO_EVENT_H

#include "guest/level_zero/mark.h"

/* It is signalled if it is set, `signal` is reached, and no `reset` is. */
struct _ze_event_handle_t {
    atomic_uint references;
    bool is_set;
    struct mark *signal, *reset;
    /* A counter-based event is never reset. It stands for the last command that was given it. */
    bool counts;
    bool has_times;
    ze_event_pool_handle_t pool;
    ze_event_scope_flags_t signal_scope, wait_scope;
};

/* These take NULL too. */
ze_event_handle_t event_retain(ze_event_handle_t event);
void event_release(ze_event_handle_t event);

/* It needs the lock. NULL signals it at once. */
void event_signal_at(ze_event_handle_t event, struct mark *mark);

#endif
