/* Level Zero's events. Unlike OpenCL's, they exist before their command does, and can be reset and
 * used again. */
#ifndef GUEST_LEVEL_ZERO_EVENT_H
#define GUEST_LEVEL_ZERO_EVENT_H

#include "guest/level_zero/mark.h"

/* An event is signalled if `is_set` is true, the mark `signal` is reached, and there is no mark
 * `reset` that is reached. */
struct _ze_event_handle_t {
    atomic_uint references;
    bool is_set;
    struct mark *signal, *reset;
    /* Whether the event is counter-based. Such an event is never reset, and follows the last
     * command that names it as its signal. */
    bool counts;
    bool has_times;
    ze_event_pool_handle_t pool;
    ze_event_scope_flags_t signal_scope, wait_scope;
};

/* Both accept NULL. */
ze_event_handle_t event_retain(ze_event_handle_t event);
void event_release(ze_event_handle_t event);

/* Makes the event signalled when the mark is reached, or at once if `mark` is NULL. The caller must
 * hold marks_lock. */
void event_signal_at(ze_event_handle_t event, struct mark *mark);

#endif
