#include "like/library/waiting.h"

#include "like/library/records.h"
#include "like/library/system.h"
#include "like/library/text.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { QUEUE_CONTEXT = 0x1090, EVENT_COMMAND_TYPE = 0x11d1, EVENT_STATUS = 0x11d3 };
/* So that a program which never waits does not fill the memory with commands. */
enum { LONGEST_HOLD = 1000 };
#define EVERYTHING UINT64_MAX

struct gate {
    struct gate *next;
    handle event, queue;
    uint64_t serial;
    bool is_linked; /* a command in another queue may be waiting for it */
};

struct event {
    struct record record;
    uint64_t serial; /* at least that of each gate that it can be behind */
    uint32_t shown_type;
};

/* All but the last are under the lock. */
static struct gate *gates; /* the oldest first */
static struct records events;
static uint64_t serial;
static unsigned waiters; /* a new gate could get in front of what they wait for */
static atomic_bool is_blind;

/* Opens those up to a serial number; with a queue, only those that it can be behind. */
static void open_gates(uint64_t last, handle queue)
{
    struct gate *opened = NULL, **end = &opened;
    system_lock();
    for (struct gate **at = &gates, *gate; (gate = *at) && gate->serial <= last;) {
        if (queue && gate->queue != queue && !gate->is_linked) {
            at = &gate->next;
            continue;
        }
        *at = gate->next;
        *end = gate;
        *(end = &gate->next) = NULL;
    }
    system_unlock();
    for (struct gate *gate = opened; gate; gate = opened) {
        opened = gate->next;
        real.SetUserEventStatus(gate->event, 0);
        real.ReleaseEvent(gate->event);
        free(gate);
    }
}

void waiting_give_up(void)
{
    is_blind = true;
    open_gates(EVERYTHING, NULL);
}

bool waiting_sees_all(void)
{
    return !is_blind;
}

static void count_waiters(int change)
{
    system_lock();
    waiters += (unsigned)change;
    system_unlock();
}

static void add_gate(struct command *command)
{
    handle context = NULL;
    if (real.GetCommandQueueInfo(command->queue, QUEUE_CONTEXT, sizeof context, &context, NULL) !=
            0 ||
        !(command->gate = real.CreateUserEvent(context, &(int32_t){0})))
        return;
    /* Another thread may open it before the command has been enqueued. */
    real.RetainEvent(command->gate);
    struct gate *gate = zeroed(sizeof *gate), **end = &gates;
    system_lock();
    *gate = (struct gate){NULL, command->gate, command->queue, .serial = ++serial};
    while (*end)
        end = &(*end)->next;
    *end = gate;
    bool must_open = waiters || is_blind;
    system_unlock();
    if (must_open)
        open_gates(EVERYTHING, NULL);
    command->gated_waits = zeroed((command->count + 1) * sizeof(handle));
    if (command->count)
        memcpy(command->gated_waits, command->waits, command->count * sizeof(handle));
    command->gated_waits[command->count++] = command->gate;
    command->waits = command->gated_waits;
}

void command_begin(struct command *command)
{
    if (command->count || command->blocks) {
        system_lock();
        for (struct gate *gate = command->count ? gates : NULL; gate; gate = gate->next)
            gate->is_linked |= gate->queue != command->queue;
        waiters += command->blocks;
        system_unlock();
    }
    if (command->blocks)
        open_gates(EVERYTHING, command->queue);
    else if (command->touches_host && !is_blind && !command->count == !command->waits)
        add_gate(command);
}

int32_t command_end(struct command *command, int32_t status)
{
    struct event *event = command->event && !status ? zeroed(sizeof *event) : NULL;
    if (command->gate)
        real.ReleaseEvent(command->gate);
    free(command->gated_waits);
    system_lock();
    waiters -= command->blocks;
    serial++;
    if (event) {
        *event = (struct event){{.object = *command->event}, serial, command->shown_type};
        records_add(&events, &event->record);
    }
    uint64_t overdue = gates && serial - gates->serial > LONGEST_HOLD ? serial : 0;
    system_unlock();
    if (overdue)
        open_gates(overdue, NULL);
    return status;
}

#define DEFINE(place, name, parameters, arguments)                                                 \
    int32_t like_##name(handle queue, UNWRAP parameters WAITS)                                     \
    {                                                                                              \
        struct command command = COMMAND;                                                          \
        return ENQUEUE(command, name, UNWRAP arguments);                                           \
    }
ORDERED_FUNCTIONS(DEFINE)

int32_t like_EnqueueWaitForEvents(handle queue, uint32_t count, const handle *waits)
{
    struct command command = {queue, count, .waits = waits};
    command_begin(&command);
    return command_end(&command, real.EnqueueWaitForEvents(queue, count, waits));
}

static struct event known(handle object)
{
    system_lock();
    const struct event *found = records_find(&events, object);
    struct event event = found ? *found : (struct event){.serial = EVERYTHING};
    system_unlock();
    return event;
}

int32_t like_Finish(handle queue)
{
    count_waiters(1);
    open_gates(EVERYTHING, queue);
    int32_t status = real.Finish(queue);
    count_waiters(-1);
    return status;
}

int32_t like_ReleaseCommandQueue(handle queue)
{
    open_gates(EVERYTHING, queue);
    return real.ReleaseCommandQueue(queue);
}

int32_t like_WaitForEvents(uint32_t count, const handle *list)
{
    for (uint32_t i = 0; list && i < count; i++)
        open_gates(known(list[i]).serial, NULL);
    return real.WaitForEvents(count, list);
}

int32_t like_SetEventCallback(handle event, int32_t status, event_callback *callback, void *data)
{
    open_gates(known(event).serial, NULL);
    return real.SetEventCallback(event, status, callback, data);
}

int32_t like_GetEventInfo(handle event, uint32_t what, ANSWER)
{
    const struct event record = known(event);
    if (what == EVENT_COMMAND_TYPE && record.shown_type)
        return answer(&record.shown_type, sizeof record.shown_type, room, value, size);
    if (what == EVENT_STATUS)
        open_gates(record.serial, NULL);
    return real.GetEventInfo(event, what, room, value, size);
}

int32_t like_RetainEvent(handle event)
{
    records_retain(&events, event);
    return real.RetainEvent(event);
}

int32_t like_ReleaseEvent(handle event)
{
    records_release(&events, event);
    return real.ReleaseEvent(event);
}
