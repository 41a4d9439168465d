/* A snapshot copies a launch's arguments into a job (job.h). Nothing here waits for the device: the
 * copies are commands in the launch's own queue, and wait for the same events as the launch. */
#ifndef GUEST_LAYER_SANITIZE_SNAPSHOT_H
#define GUEST_LAYER_SANITIZE_SNAPSHOT_H

#include "guest/layer/sanitize/sample.h"

/* If the launch cannot be replayed, records why and returns NULL. Otherwise the launch must wait
 * for `filled`, and the caller must release both that event and the snapshot. */
struct snapshot *snapshot_take(cl_command_queue queue, const struct object *kernel,
                               const struct sample *sample, const struct range *range,
                               cl_uint num_events, const cl_event *wait_list, cl_event *filled);
/* Sets the job's `is_suspect`. This and the next two functions ignore a NULL snapshot. */
void snapshot_suspect(struct snapshot *snapshot, bool is_suspect);
/* Tells the replay process that the launch has run, or never will. */
void snapshot_settle(struct snapshot *snapshot, bool has_run);
void snapshot_release(struct snapshot *snapshot);

#endif
