#include "guest/layer/ordering/gates.h"

#include "guest/layer/system.h"
#include "guest/layer/text.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* These limit the memory that piles up in a program that never waits. A gate opens after
 * LONGEST_HOLD later commands, and at most MOST_FLUSHED gates stay shut after a flush. */
enum { LONGEST_HOLD = 1000, MOST_FLUSHED = 4 };
static const double FLUSHED_SECONDS = 0.1, UNFLUSHED_SECONDS = 2;
enum { IDLE_TICKS = 100 };
#define EVERYTHING UINT64_MAX

/* Something that holds back a queue's commands from number `serial` on. It is either a gate, or an
 * event of the queue `other`, which may itself be waiting for a gate. */
struct hold {
    struct hold *next;
    uint64_t serial;
    double due;
    cl_event gate;
    struct object *other;
    uint64_t other_serial;
};

/* Holds that have left their queues, and are still to be opened. */
struct opening {
    struct hold *first, *last;
};

/* Under LOCK_OBJECTS. The list of queues that have a hold. It keeps a reference to each. */
static struct object *watched;
static bool has_timer;
static atomic_bool has_given_up;

static void append(struct hold **first, struct hold **last, struct hold *hold)
{
    hold->next = NULL;
    *(*first ? &(*last)->next : first) = hold;
    *last = hold;
}

static void take_first(struct queue_state *queue, struct opening *opening)
{
    struct hold *hold = queue->first;
    queue->first = hold->next;
    if (hold == queue->first_unflushed)
        queue->first_unflushed = hold->next;
    else
        queue->flushed_holds--;
    append(&opening->first, &opening->last, hold);
}

static void take_up_to(struct queue_state *queue, uint64_t serial, struct opening *opening)
{
    while (queue->first && queue->first->serial <= serial)
        take_first(queue, opening);
}

/* Also takes the holds in other queues that the taken holds depend on. Then it releases
 * LOCK_OBJECTS, and opens all of their gates. */
static void unlock_and_open(struct opening *opening)
{
    for (const struct hold *hold = opening->first; hold; hold = hold->next) {
        if (hold->other)
            take_up_to(&hold->other->queue, hold->other_serial, opening);
        objects_release_locked(hold->other);
    }
    system_unlock(LOCK_OBJECTS);
    for (struct hold *hold = opening->first, *rest; hold; hold = rest) {
        rest = hold->next;
        if (hold->gate) {
            runtime.core.clSetUserEventStatus(hold->gate, CL_COMPLETE);
            runtime.core.clReleaseEvent(hold->gate);
        }
        free(hold);
    }
}

/* Takes the holds that are due by `now`, and stops watching the queues that have none left. */
static void take_due(double now, struct opening *opening)
{
    for (struct object **at = &watched, *object; (object = *at);) {
        struct queue_state *queue = &object->queue;
        while (queue->first && queue->first->due <= now)
            take_first(queue, opening);
        if (queue->first) {
            at = &queue->next_watched;
            continue;
        }
        *at = queue->next_watched;
        queue->is_watched = false;
        objects_release_locked(object);
    }
}

static bool tick(void)
{
    static unsigned idle;
    struct opening opening = {0};
    system_lock(LOCK_OBJECTS);
    idle = watched ? 0 : idle + 1;
    bool goes_on = has_timer = idle < IDLE_TICKS;
    take_due(system_seconds(), &opening);
    unlock_and_open(&opening);
    return goes_on;
}

static void add_hold(struct object *object, struct hold hold)
{
    struct queue_state *queue = &object->queue;
    struct hold *added = zeroed(sizeof *added);
    *added = hold;
    added->serial = queue->commands;
    added->due = system_seconds() + UNFLUSHED_SECONDS;
    append(&queue->first, &queue->last, added);
    if (!queue->first_unflushed)
        queue->first_unflushed = added;
    if (queue->is_watched)
        return;
    queue->is_watched = true;
    queue->next_watched = watched;
    watched = object;
    object->holders++;
    if (!has_timer && !(has_timer = system_start_timer(tick)))
        has_given_up = true;
}

/* If the command waits for an event that is held in another queue, adds a hold for that to the
 * command's queue. If the command's queue is not in the table, those gates open now instead. */
static void link_events(const struct command *command, struct opening *opening)
{
    for (cl_uint i = 0; command->wait_list && i < command->num_events; i++) {
        const struct object *event = objects_find_locked(command->wait_list[i], OBJECT_EVENT);
        struct object *other = event ? event->parent : NULL;
        if (!other || other == command->object || !other->queue.first ||
            other->queue.first->serial > event->event.serial)
            continue;
        if (!command->object) {
            take_up_to(&other->queue, event->event.serial, opening);
            continue;
        }
        other->holders++;
        add_hold(command->object,
                 (struct hold){.other = other, .other_serial = event->event.serial});
    }
}

static void make_gate(struct command *command)
{
    const struct object *object = objects_find(command->queue, OBJECT_QUEUE);
    /* SYCL's runtime orders its own transfers. A malformed list is for the runtime to refuse. */
    if (!object || !object->parent || object->client != CLIENT_OPENCL ||
        !command->num_events != !command->wait_list)
        return;
    command->gate = runtime.core.clCreateUserEvent(objects_handle(object->parent), &(cl_int){0});
    /* Keep a reference: another thread may open and release the gate before the command is
     * enqueued. */
    if (command->gate)
        runtime.core.clRetainEvent(command->gate);
}

static void put_behind_gate(struct command *command)
{
    command->gated_list = zeroed((command->num_events + 1) * sizeof(cl_event));
    if (command->num_events)
        memcpy(command->gated_list, command->wait_list, command->num_events * sizeof(cl_event));
    command->gated_list[command->num_events++] = command->gate;
    command->wait_list = command->gated_list;
}

void gates_begin(struct command *command)
{
    struct opening opening = {0};
    if (command->reaches_host && !command->blocks && !has_given_up)
        make_gate(command);
    system_lock(LOCK_OBJECTS);
    struct object *object = command->object = objects_find_locked(command->queue, OBJECT_QUEUE);
    if (object) {
        object->holders++;
        object->queue.commands++;
        object->queue.waiters += command->blocks;
    }
    link_events(command, &opening);
    if (object && command->gate)
        add_hold(object, (struct hold){.gate = command->gate});
    /* Hold nothing while a thread waits for the queue, since a new gate could block the commands
     * that it is waiting for. */
    if (object && (object->queue.waiters || has_given_up))
        take_up_to(&object->queue, EVERYTHING, &opening);
    else if (object && object->queue.commands > LONGEST_HOLD)
        take_up_to(&object->queue, object->queue.commands - LONGEST_HOLD, &opening);
    unlock_and_open(&opening);
    if (command->gate)
        put_behind_gate(command);
}

cl_int gates_end(struct command *command, cl_int status)
{
    struct object *object = command->object;
    if (command->gate)
        runtime.core.clReleaseEvent(command->gate);
    free(command->gated_list);
    if (!object)
        return status;
    system_lock(LOCK_OBJECTS);
    object->queue.waiters -= command->blocks;
    /* Read the serial number only now, since another thread may have enqueued a gated command ahead
     * of this one. */
    if (command->event && !status && object->queue.first)
        objects_add_locked(*command->event,
                           (struct object){.kind = OBJECT_EVENT,
                                           .parent = object,
                                           .event.serial = object->queue.commands});
    objects_release_locked(object);
    system_unlock(LOCK_OBJECTS);
    return status;
}

void gates_open_event(cl_event event)
{
    struct opening opening = {0};
    system_lock(LOCK_OBJECTS);
    const struct object *object = objects_find_locked(event, OBJECT_EVENT);
    if (object && object->parent)
        take_up_to(&object->parent->queue, object->event.serial, &opening);
    unlock_and_open(&opening);
}

void gates_flush(cl_command_queue handle, bool later)
{
    struct opening opening = {0};
    system_lock(LOCK_OBJECTS);
    struct object *object = objects_find_locked(handle, OBJECT_QUEUE);
    struct queue_state *queue = object ? &object->queue : &(struct queue_state){0};
    double due = queue->first_unflushed ? system_seconds() + FLUSHED_SECONDS : 0;
    for (; queue->first_unflushed; queue->first_unflushed = queue->first_unflushed->next) {
        queue->first_unflushed->due = due;
        queue->flushed_holds++;
    }
    while (queue->first && queue->flushed_holds > (later ? MOST_FLUSHED : 0))
        take_first(queue, &opening);
    unlock_and_open(&opening);
}

void gates_give_up(void)
{
    struct opening opening = {0};
    has_given_up = true;
    system_lock(LOCK_OBJECTS);
    take_due(system_seconds() + UNFLUSHED_SECONDS, &opening);
    unlock_and_open(&opening);
}

bool gates_have_given_up(void)
{
    return has_given_up;
}
