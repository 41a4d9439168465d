/* The worker processes, which replay jobs in parallel. All kernels of one name go to the same
 * worker, in order, so what is replayed does not depend on which worker is faster. */
#ifndef GUEST_REPLAY_WORKERS_H
#define GUEST_REPLAY_WORKERS_H

#include "guest/layer/sanitize/job.h"

/* A job's file, mapped into memory */
struct open_job {
    const struct job *job; /* NULL if it is gone, or is not this user's */
    size_t size;
    int file;
};

struct open_job workers_open_job(const char *stem, unsigned number);
void workers_close_job(const struct open_job *job);
void workers_remove_job(const char *stem, unsigned number);

/* Hands the job to a worker, which replays it and then removes it. `key` is a hash of the kernel's
 * name. */
void workers_give(const char *stem, unsigned number, uintptr_t key);
void workers_wait(void);

#endif
