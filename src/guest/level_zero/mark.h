/* A mark stands for the end of one run of one command, and is reached when that run has ended.
 * Events, fences and queues all wait for marks. */
#ifndef GUEST_LEVEL_ZERO_MARK_H
#define GUEST_LEVEL_ZERO_MARK_H

#include "guest/level_zero/opencl.h"

#include <time.h>

/* Once `is_submitted` is set, only the atomic fields change. */
struct mark {
    atomic_uint references;
    atomic_bool is_reached;
    bool is_submitted;
    cl_event event;     /* NULL if there was nothing to wait for */
    uint64_t stream;    /* the number of its command's stream (stream.h) */
    ze_result_t result; /* what a wait for the mark returns */
};

/* One lock protects all marks, events, fences and streams. It is held while commands are enqueued,
 * but never during a wait, and no callback takes it. */
void marks_lock(void);
void marks_unlock(void);
/* Wakes the threads in marks_sleep. The caller must hold the lock. */
void marks_changed(void);

struct deadline {
    uint64_t timeout; /* in nanoseconds; 0 does not wait, and UINT64_MAX waits for ever */
    struct timespec end;
};
struct deadline deadline_in(uint64_t nanoseconds);
/* Releases the lock until marks_changed or the deadline, and then takes it again. Returns false,
 * without sleeping, if the deadline has already passed. */
bool marks_sleep(const struct deadline *deadline);

struct mark *mark_new(uint64_t stream);
/* These accept a NULL mark. */
struct mark *mark_retain(struct mark *mark);
void mark_release(struct mark *mark);
void mark_replace(struct mark **place, struct mark *mark);

/* The caller must hold the lock, which mark_wait releases while it waits. A NULL mark counts as
 * reached. */
ze_result_t mark_status(struct mark *mark);
ze_result_t mark_wait(struct mark *mark, const struct deadline *deadline);

/* Gets the start and end times of a mark that has been reached. */
ze_result_t mark_times(const struct mark *mark, ze_kernel_timestamp_result_t *out);

#endif
