/* Decides how much of a launch to replay, and runs the passes. */
#ifndef GUEST_REPLAY_PASSES_H
#define GUEST_REPLAY_PASSES_H

#include "guest/layer/sanitize/job.h"

/* Records the job's faults, and how much of it was checked. */
void passes_replay(const struct job *job, int file);

#endif
