/* The replay process of this program (guest/replay/), and the files of its jobs. */
#ifndef GUEST_LAYER_SANITIZE_SYSTEM_REPLAY_H
#define GUEST_LAYER_SANITIZE_SYSTEM_REPLAY_H

#include "guest/layer/sanitize/job.h"
#include "guest/layer/text.h"

/* Creates and maps a job file of zeros, and sends its number to the replay process. It starts that
 * process if there is none, and waits if it is far behind. NULL if any of this fails. */
struct job *system_new_job(size_t size);
void system_unmap_job(struct job *job, size_t size);

/* Waits for the replay process to finish its jobs, and appends what it printed to `lines`. */
void system_finish_replays(struct text *lines);

#endif
