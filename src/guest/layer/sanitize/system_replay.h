/* The replay process of this program (guest/replay/), and the files of its jobs. */
#ifndef GUEST_LAYER_SANITIZE_SYSTEM_REPLAY_H
#define GUEST_LAYER_SANITIZE_SYSTEM_REPLAY_H

#include "guest/layer/sanitize/job.h"
#include "guest/layer/text.h"

/* Maps a new job of zeros, and tells the process of it. It starts the process if there is none, and
 * waits if that is far behind. NULL if any of this fails. */
struct job *system_new_job(size_t size);
void system_unmap_job(struct job *job, size_t size);

/* Waits for the process to do its jobs, and adds the lines that it has printed. */
void system_finish_replays(struct text *lines);

#endif
