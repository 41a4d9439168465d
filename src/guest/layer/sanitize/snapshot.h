/* Making a job of a launch. Nothing here waits for the device: the copies are commands in the
 * launch's own queue, which wait for the same events. */
#ifndef GUEST_LAYER_SANITIZE_SNAPSHOT_H
#define GUEST_LAYER_SANITIZE_SNAPSHOT_H

#include "guest/layer/sanitize/sample.h"

/* Gives NULL, and records why, if the launch cannot be replayed. Else the launch must wait for
 * `filled`, and snapshot_settle must follow. */
struct snapshot *snapshot_take(cl_command_queue queue, const struct object *kernel,
                               const struct sample *sample, const struct range *range,
                               cl_uint num_events, const cl_event *wait_list, cl_event *filled);
void snapshot_settle(struct snapshot *snapshot, bool is_launched);

#endif
