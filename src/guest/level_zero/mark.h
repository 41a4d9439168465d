/* A mark is the end of one run of one command. Events, fences and queues all wait for marks. */
#ifndef GUEST_LEVEL_ZERO_MARK_H
#define GUEST_LEVEL_ZERO_MARK_H

#include "guest/level_zero/opencl.h"

#include <time.h>

/* Once it is submitted, only its atomics change. */
struct mark {
    atomic_uint references;
    atomic_bool is_reached;
    bool is_submitted;
    cl_event event;     /* NULL if there was nothing to wait for */
    uint64_t stream;    /* the number of the stream that it is in */
    ze_result_t result; /* for those who wait */
};

/* One lock is for all marks, events, fences and streams. It is held while commands are enqueued,
 * but never during a wait, and no callback takes it. */
void marks_lock(void);
void marks_unlock(void);
/* Wakes those that sleep. It needs the lock. */
void marks_changed(void);

struct deadline {
    uint64_t timeout; /* as the API has it: 0 only asks, and UINT64_MAX never ends */
    struct timespec end;
};
struct deadline deadline_in(uint64_t nanoseconds);
/* Gives up the lock until marks_changed. False if the time is over. */
bool marks_sleep(const struct deadline *deadline);

struct mark *mark_new(uint64_t stream);
/* These take NULL too. */
struct mark *mark_retain(struct mark *mark);
void mark_release(struct mark *mark);
void mark_replace(struct mark **place, struct mark *mark);

/* These two need the lock, and the second gives it up meanwhile. NULL is a mark that is reached. */
ze_result_t mark_status(struct mark *mark);
ze_result_t mark_wait(struct mark *mark, const struct deadline *deadline);

/* Of a mark that is reached. */
ze_result_t mark_times(const struct mark *mark, ze_kernel_timestamp_result_t *out);

#endif
