#include "guest/level_zero/stream.h"

#include <stdlib.h>

enum { FEW_WAITS = 16 };

/* One run of a command. */
struct job {
    struct job *next;
    struct command *command;
    struct mark *end;
    /* For each wait on a counter-based event: the event's mark when this job was added. */
    struct mark *counted[];
};

struct stream {
    uint64_t number;
    cl_command_queue queue;
    bool is_synchronous, needs_flush;
    struct mark *last, *last_submitted;
    struct job *first_held, *last_held;
    struct stream *next_holding;
    ze_result_t loss;
};

static struct stream *holding;

ze_result_t stream_create(const ze_command_queue_desc_t *description, struct stream **out)
{
    static _Atomic uint64_t count;
    NEED(description->mode <= ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS &&
             description->priority <= ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_HIGH,
         INVALID_ENUMERATION);
    NEED(!description->ordinal && !description->index, INVALID_ARGUMENT);
    cl_int status = CL_SUCCESS;
    struct stream stream = {++count, opencl_queue(&status),
                            .is_synchronous =
                                description->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};
    if (stream.queue)
        *out = copied(&stream, sizeof stream);
    return opencl_result(status);
}

static void free_job(struct job *job)
{
    for (uint32_t i = 0; i < job->command->wait_count; i++)
        mark_release(job->counted[i]);
    command_release(job->command);
    mark_release(job->end);
    free(job);
}

/* The mark that the job's wait with that index is for, or NULL. */
static struct mark *awaited(const struct job *job, uint32_t index)
{
    ze_event_handle_t event = job->command->waits[index];
    return event->counts ? job->counted[index] : event->signal;
}

static bool is_ready(const struct job *job)
{
    for (uint32_t i = 0; i < job->command->wait_count; i++) {
        ze_event_handle_t event = job->command->waits[i];
        const struct mark *mark = awaited(job, i);
        if (!event->is_set || event->reset || (mark && !mark->is_submitted))
            return false;
    }
    return true;
}

static cl_int enqueue(struct stream *stream, const struct job *job)
{
    uint32_t most = job->command->wait_count, count = 0;
    cl_event few[FEW_WAITS] = {0}, *waits = most > FEW_WAITS ? zeroed(most, sizeof(cl_event)) : few;
    for (uint32_t i = 0; i < most; i++) {
        const struct mark *mark = awaited(job, i);
        if (mark && mark->result)
            stream->loss = mark->result;
        if (mark && mark->event && !mark->is_reached && mark->stream != stream->number)
            waits[count++] = mark->event;
    }
    cl_int status = command_enqueue(job->command, stream->queue, count, waits, &job->end->event);
    if (waits != few)
        free(waits);
    return status;
}

/* Enqueues the job's command, and frees the job. */
static ze_result_t submit(struct stream *stream, struct job *job, bool was_held)
{
    const struct command *command = job->command;
    struct mark *end = job->end;
    cl_int status = enqueue(stream, job);
    stream->needs_flush |= end->event != NULL;
    if (status && was_held) {
        say("the OpenCL runtime refused a command with the status %d, so its queue now reports a "
            "lost device",
            status);
        stream->loss = ZE_RESULT_ERROR_DEVICE_LOST;
    }
    /* A command that has enqueued nothing ends when the command before it does. */
    if (!end->event && stream->last_submitted && (end->event = stream->last_submitted->event))
        cl.RetainEvent(end->event);
    end->result = stream->loss;
    end->is_submitted = true;
    mark_replace(&stream->last_submitted, end);
    if (command->kind == COMMAND_RESET && !command->subject->reset)
        mark_replace(&command->subject->reset, end);
    if (command->signal && !command->signal->counts && (!status || was_held))
        event_signal_at(command->signal, end);
    free_job(job);
    return opencl_result(status);
}

ze_result_t stream_add(struct stream *stream, struct command *command)
{
    struct job *job = zeroed(1, sizeof *job + command->wait_count * sizeof(struct mark *));
    job->command = command_retain(command);
    mark_replace(&stream->last, job->end = mark_new(stream->number));
    for (uint32_t i = 0; i < command->wait_count; i++)
        if (command->waits[i]->counts)
            job->counted[i] = mark_retain(command->waits[i]->signal);
    if (command->signal && command->signal->counts)
        event_signal_at(command->signal, job->end);
    if (!stream->first_held && is_ready(job))
        return submit(stream, job, false);
    if (stream->first_held) {
        stream->last_held->next = job;
    } else {
        stream->first_held = job;
        stream->next_holding = holding;
        holding = stream;
    }
    stream->last_held = job;
    return ZE_RESULT_SUCCESS;
}

static void flush(struct stream *stream)
{
    if (stream->needs_flush)
        cl.Flush(stream->queue);
    stream->needs_flush = false;
}

void streams_resume(void)
{
    for (struct stream **link = &holding, *stream = NULL; (stream = *link);) {
        bool has_moved = false;
        for (struct job *job = NULL; (job = stream->first_held) && is_ready(job);
             has_moved = true) {
            stream->first_held = job->next;
            submit(stream, job, true);
        }
        flush(stream);
        if (!stream->first_held)
            *link = stream->next_holding;
        /* A submitted command may unblock a stream earlier in the list, so start again. */
        link = has_moved ? &holding : stream->first_held ? &stream->next_holding : link;
    }
    marks_changed();
}

bool streams_hold_any(void)
{
    return holding;
}

ze_result_t stream_flush(struct stream *stream)
{
    flush(stream);
    streams_resume();
    const struct deadline never = deadline_in(UINT64_MAX);
    return stream->is_synchronous ? mark_wait(stream->last, &never) : ZE_RESULT_SUCCESS;
}

struct mark *stream_end(const struct stream *stream)
{
    return stream->last;
}

ze_result_t stream_wait(struct stream *stream, uint64_t timeout)
{
    const struct deadline deadline = deadline_in(timeout);
    marks_lock();
    ze_result_t result = mark_wait(stream->last, &deadline);
    marks_unlock();
    return result;
}

void stream_destroy(struct stream *stream)
{
    marks_lock();
    for (struct job *job = NULL; (job = stream->first_held);) {
        stream->first_held = job->next;
        job->end->result = ZE_RESULT_ERROR_DEVICE_LOST;
        job->end->is_submitted = true;
        free_job(job);
    }
    streams_resume();
    marks_unlock();
    mark_release(stream->last);
    mark_release(stream->last_submitted);
    cl.ReleaseCommandQueue(stream->queue);
    free(stream);
}
