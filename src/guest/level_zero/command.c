#include "guest/level_zero/command.h"

#include "guest/level_zero/memory.h"

#include <stdlib.h>
#include <string.h>

struct command *command_new(enum command_kind kind, ze_event_handle_t signal, uint32_t wait_count,
                            const ze_event_handle_t *waits)
{
    struct command *command = zeroed(1, sizeof *command + wait_count * sizeof(ze_event_handle_t));
    command->references = 1;
    command->kind = kind;
    command->signal = event_retain(signal);
    command->wait_count = wait_count;
    for (uint32_t i = 0; i < wait_count; i++)
        command->waits[i] = event_retain(waits[i]);
    return command;
}

struct command *command_retain(struct command *command)
{
    command->references++;
    return command;
}

void command_release(struct command *command)
{
    if (--command->references)
        return;
    for (uint32_t i = 0; i < command->wait_count; i++)
        event_release(command->waits[i]);
    event_release(command->signal);
    event_release(command->subject);
    launch_release(command->launch);
    free(command);
}

/* Work for which OpenCL has no command is done by a callback on the host, while the queue waits.
 * The callback can write to any memory, since the device is a CPU. */
struct host_step {
    /* It is written last and read first, and so publishes the other fields to the callback. */
    struct command *_Atomic command;
    struct mark *timed;
    cl_event done;
};

static ze_result_t work_on_host(const struct command *command, const struct mark *timed,
                                cl_event start)
{
    ze_kernel_timestamp_result_t times = {0};
    if (command->kind == COMMAND_FILL) {
        for (size_t at = 0, step = command->pattern.size; at < command->size; at += step)
            memcpy(command->to + at, command->pattern.bytes,
                   command->size - at < step ? command->size - at : step);
        return ZE_RESULT_SUCCESS;
    }
    bool is_now = command->kind == COMMAND_WRITE_TIME;
    ze_result_t result = mark_times(is_now ? &(struct mark){.event = start} : timed, &times);
    if (is_now)
        memcpy(command->to, &times.global.kernelEnd, sizeof times.global.kernelEnd);
    else
        memcpy(command->to, &times, sizeof times);
    return result;
}

static void CL_CALLBACK take_step(cl_event start, cl_int state, void *data)
{
    struct host_step *step = data;
    struct command *command = step->command;
    cl_event done = step->done;
    if (state == CL_COMPLETE && work_on_host(command, step->timed, start))
        state = CL_INVALID_OPERATION;
    command_release(command);
    mark_release(step->timed);
    free(step);
    cl.SetUserEventStatus(done, state);
    cl.ReleaseEvent(done);
    /* Release it last, since a runtime may refuse queries about a released event. */
    cl.ReleaseEvent(start);
}

static cl_int enqueue_on_host(struct command *command, cl_command_queue queue, cl_uint wait_count,
                              const cl_event *waits, cl_event *event)
{
    cl_event start = NULL;
    cl_int status = cl.EnqueueMarkerWithWaitList(queue, wait_count, waits, &start);
    if (status)
        return status;
    cl_event done = cl.CreateUserEvent(cl.context, &status);
    if (!done) {
        cl.ReleaseEvent(start);
        return status;
    }
    status = cl.EnqueueBarrierWithWaitList(queue, 1, &done, event);
    struct host_step *step = zeroed(1, sizeof *step);
    step->timed = command->subject ? mark_retain(command->subject->signal) : NULL;
    step->done = done;
    step->command = command_retain(command);
    if (status || (status = cl.SetEventCallback(start, CL_COMPLETE, take_step, step)))
        take_step(start, status, step);
    return status;
}

static cl_int enqueue_copy(const struct command *command, cl_command_queue queue,
                           cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    cl_int status = CL_SUCCESS;
    for (size_t i = 0, total = command->copy.rows * command->copy.slices; !status && i < total;
         i++) {
        size_t row = i % command->copy.rows, slice = i / command->copy.rows;
        status = cl.clEnqueueMemcpyINTEL(
            queue, false, command->to + row * command->copy.to_row + slice * command->copy.to_slice,
            command->copy.from + row * command->copy.from_row + slice * command->copy.from_slice,
            command->size, i ? 0 : wait_count, i ? NULL : waits, i + 1 == total ? event : NULL);
    }
    return status;
}

/* OpenCL fills only memory that it allocated, and only if the address and the size are multiples of
 * the pattern's size. */
static bool runtime_fills(const struct command *command)
{
    return ((uintptr_t)command->to | command->size) % command->pattern.size == 0 &&
           memory_holds(command->to);
}

cl_int command_enqueue(struct command *command, cl_command_queue queue, cl_uint wait_count,
                       const cl_event *waits, cl_event *event)
{
    if (!wait_count)
        waits = NULL;
    switch (command->kind) {
    case COMMAND_LAUNCH:
        return launch_enqueue(command->launch, queue, wait_count, waits, event);
    case COMMAND_COPY:
        return enqueue_copy(command, queue, wait_count, waits, event);
    case COMMAND_ORDER:
    case COMMAND_RESET:
        return wait_count || (command->signal && command->signal->has_times)
                   ? cl.EnqueueBarrierWithWaitList(queue, wait_count, waits, event)
                   : CL_SUCCESS;
    default:
        if (command->kind != COMMAND_FILL || !runtime_fills(command))
            return enqueue_on_host(command, queue, wait_count, waits, event);
        return cl.clEnqueueMemFillINTEL(queue, command->to, command->pattern.bytes,
                                        command->pattern.size, command->size, wait_count, waits,
                                        event);
    }
}
