#include "guest/level_zero/mark.h"

#include <pthread.h>
#include <stdlib.h>

enum { SECOND = 1000000000, FIRST_PAUSE = 10000, LONGEST_PAUSE = 1000000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static unsigned sleepers;

void marks_lock(void)
{
    pthread_mutex_lock(&lock);
}

void marks_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

void marks_changed(void)
{
    if (sleepers)
        pthread_cond_broadcast(&changed);
}

struct deadline deadline_in(uint64_t nanoseconds)
{
    struct deadline deadline = {.timeout = nanoseconds};
    if (nanoseconds && nanoseconds != UINT64_MAX) {
        clock_gettime(CLOCK_MONOTONIC, &deadline.end);
        uint64_t part = (uint64_t)deadline.end.tv_nsec + nanoseconds % SECOND;
        deadline.end.tv_sec += (time_t)(nanoseconds / SECOND + part / SECOND);
        deadline.end.tv_nsec = (long)(part % SECOND);
    }
    return deadline;
}

static bool is_over(const struct deadline *deadline)
{
    struct timespec now, end = deadline->end;
    if (!deadline->timeout || deadline->timeout == UINT64_MAX)
        return !deadline->timeout;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec > end.tv_sec || (now.tv_sec == end.tv_sec && now.tv_nsec >= end.tv_nsec);
}

static void make_condition(void)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&changed, &attributes);
    pthread_condattr_destroy(&attributes);
}

bool marks_sleep(const struct deadline *deadline)
{
    if (is_over(deadline))
        return false;
    pthread_once(&once, make_condition);
    sleepers++;
    if (deadline->timeout == UINT64_MAX)
        pthread_cond_wait(&changed, &lock); /* NOLINT: the callers loop */
    else
        pthread_cond_timedwait(&changed, &lock, &deadline->end);
    sleepers--;
    return true;
}

struct mark *mark_new(uint64_t stream)
{
    struct mark *mark = zeroed(1, sizeof *mark);
    mark->references = 1;
    mark->stream = stream;
    return mark;
}

struct mark *mark_retain(struct mark *mark)
{
    if (mark)
        mark->references++;
    return mark;
}

void mark_release(struct mark *mark)
{
    if (!mark || --mark->references)
        return;
    if (mark->event)
        cl.ReleaseEvent(mark->event);
    free(mark);
}

void mark_replace(struct mark **place, struct mark *mark)
{
    struct mark *old = *place;
    *place = mark_retain(mark);
    mark_release(old);
}

ze_result_t mark_status(struct mark *mark)
{
    cl_int state = CL_COMPLETE;
    if (!mark)
        return ZE_RESULT_SUCCESS;
    if (!mark->is_submitted)
        return ZE_RESULT_NOT_READY;
    if (mark->event && !mark->is_reached &&
        (cl.GetEventInfo(mark->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                         NULL) ||
         state < 0))
        return ZE_RESULT_ERROR_DEVICE_LOST;
    if (state != CL_COMPLETE)
        return ZE_RESULT_NOT_READY;
    mark->is_reached = true;
    return mark->result;
}

/* OpenCL has no wait with a timeout. */
static ze_result_t poll_until(struct mark *mark, const struct deadline *deadline)
{
    ze_result_t result = ZE_RESULT_SUCCESS;
    long pause = FIRST_PAUSE;
    while ((result = mark_status(mark)) == ZE_RESULT_NOT_READY && !is_over(deadline)) {
        nanosleep(&(struct timespec){.tv_nsec = pause}, NULL);
        pause = pause < LONGEST_PAUSE ? 2 * pause : pause;
    }
    return result;
}

ze_result_t mark_wait(struct mark *mark, const struct deadline *deadline)
{
    if (!mark || !deadline->timeout)
        return mark_status(mark);
    ze_result_t result = ZE_RESULT_NOT_READY;
    mark_retain(mark);
    while (!mark->is_submitted && marks_sleep(deadline))
        continue;
    if (mark->is_submitted) {
        marks_unlock();
        if (deadline->timeout == UINT64_MAX && mark->event && !mark->is_reached)
            cl.WaitForEvents(1, &mark->event);
        result = poll_until(mark, deadline);
        marks_lock();
    }
    mark_release(mark);
    return result;
}

ze_result_t mark_times(const struct mark *mark, ze_kernel_timestamp_result_t *out)
{
    ze_kernel_timestamp_data_t times = {0};
    cl_int status = CL_SUCCESS;
    if (mark && mark->event &&
        !(status = cl.GetEventProfilingInfo(mark->event, CL_PROFILING_COMMAND_START,
                                            sizeof times.kernelStart, &times.kernelStart, NULL)))
        status = cl.GetEventProfilingInfo(mark->event, CL_PROFILING_COMMAND_END,
                                          sizeof times.kernelEnd, &times.kernelEnd, NULL);
    out->global = out->context = times;
    return opencl_result(status);
}
