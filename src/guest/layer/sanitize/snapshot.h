/* Making a job of a launch. Nothing here waits for the device: the copies are commands in the
 * launch's own queue, which wait for the same events. */
#ifndef GUEST_LAYER_SANITIZE_SNAPSHOT_H
#define GUEST_LAYER_SANITIZE_SNAPSHOT_H

#include "guest/layer/sanitize/sample.h"

/* Gives NULL, and records why, if the launch cannot be replayed. Else the launch must wait for
 * `filled`, and the caller must release that event and the snapshot. */
struct snapshot *snapshot_take(cl_command_queue queue, const struct object *kernel,
                               const struct sample *sample, const struct range *range,
                               cl_uint num_events, const cl_event *wait_list, cl_event *filled);
/* It does nothing with NULL, like the next. */
void snapshot_suspect(struct snapshot *snapshot, bool is_suspect);
/* The launch has run, or never will. */
void snapshot_settle(struct snapshot *snapshot, bool has_run);
void snapshot_release(struct snapshot *snapshot);

#endif
