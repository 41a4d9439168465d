#include "guest/layer/sanitize/sample.h"

#include "guest/layer/findings.h"
#include "guest/layer/sanitize/guards.h"
#include "guest/layer/system.h"

#include <stdlib.h>
#include <string.h>

/* A kernel is replayed for its first few distinct launches, and then only when its sizes relate to
 * each other in a new way (see kind_of). */
enum {
    FIRST_REPLAYS = 3,
    MOST_REPLAYS = 32,
    MOST_FOLLOW_UPS = 2,
    MOST_ARGUMENTS = 64,
    WIDEST_SHARE = 16
};

static struct table samples; /* under LOCK_SAMPLES */

static struct record_entry *prepare_crash(const char *name)
{
    struct text message = {0};
    text_add(&message, "kernel %s: the program crashed in this kernel's code", name);
    struct record_entry *entry = findings_prepare(&(struct finding){
        ENTRY_FAULT, KIND_CRASH, name, .message = message.data, .is_vague = true});
    free(message.data);
    return entry;
}

struct sample *sample_of(struct object *kernel)
{
    struct sample *sample = kernel->kernel.sample;
    struct text recipe = {0};
    const char *name = kernel->kernel.name;
    if (sample)
        return sample;
    system_lock(LOCK_OBJECTS);
    if (kernel->parent && kernel->parent->program.recipe.size)
        text_add_bytes(&recipe, kernel->parent->program.recipe.data,
                       kernel->parent->program.recipe.size);
    system_unlock(LOCK_OBJECTS);
    uintptr_t key = table_key(name, strlen(name)) * 3 + table_key(recipe.data, recipe.size);
    system_lock(LOCK_SAMPLES);
    if ((sample = table_find(&samples, key))) {
        free(recipe.data);
    } else {
        sample = zeroed(sizeof *sample);
        *sample =
            (struct sample){.name = text_copy(name, strlen(name)), recipe, prepare_crash(name)};
        table_add(&samples, &sample->node, key);
    }
    system_unlock(LOCK_SAMPLES);
    kernel->kernel.sample = sample;
    return sample;
}

static void mix(uintptr_t *key, uint64_t value)
{
    *key = (*key ^ value) * 0x9e3779b97f4a7c15U;
    *key ^= *key >> 29;
}

/* The bytes that a kernel can reach from an argument, or 0. */
static size_t room_of(const struct argument *argument)
{
    size_t room = 0;
    if (argument->bound == BOUND_MEMORY) {
        const struct object *object = objects_find(objects_bound(argument), OBJECT_MEMORY);
        room = object ? object->memory.size : 0;
    } else if (argument->bound == BOUND_SVM || argument->bound == BOUND_USM) {
        struct guard *guard = guards_find(objects_bound(argument));
        room = guard ? (size_t)(guard->start + guard->size - (char *)objects_bound(argument)) : 0;
        guards_release(guard);
    }
    return room;
}

/* The argument's value if it could be a count, or else 0. A float's bits give too large a
 * number. */
static uint64_t count_of(const struct argument *argument)
{
    uint64_t count = 0;
    if (argument->bound == BOUND_VALUE && (argument->value.size == 4 || argument->value.size == 8))
        memcpy(&count, argument->value.data, argument->value.size);
    return count < 1U << 28 ? count : 0;
}

/* Encodes size / count, capped at WIDEST_SHARE, and whether that division is exact. */
static uint64_t relation(uint64_t size, uint64_t count)
{
    return 2 * (size / count < WIDEST_SHARE ? size / count : WIDEST_SHARE) + (size % count == 0);
}

/* Hashes how a launch's sizes relate: which are multiples of others, and which are larger. Launches
 * with the same hash are of one kind. Off-by-one bugs appear and vanish where those relations
 * change. */
static uintptr_t kind_of(const struct range *range, const size_t *rooms, const uint64_t *counts,
                         size_t arguments)
{
    uintptr_t key = range->dimensions;
    size_t items = range->global[0] * range->global[1] * range->global[2];
    for (size_t d = 0; d < 3; d++) {
        size_t local = range->local[d];
        mix(&key, 4 * local + 2 * (size_t)(range->global[d] > local) + (range->offset[d] != 0));
        for (size_t i = 0; i < arguments; i++)
            if (counts[i])
                mix(&key, 4 * (uint64_t)(local && counts[i] % local) +
                              2 * (uint64_t)(counts[i] < range->global[d]) +
                              (counts[i] == range->global[d]));
    }
    for (size_t i = 0; i < arguments; i++) {
        mix(&key, rooms[i] ? relation(rooms[i], items) : counts[i] != 0);
        for (size_t k = 0; rooms[i] && k < arguments; k++) {
            if (rooms[k])
                mix(&key, rooms[i] < rooms[k]);
            else if (counts[k] && rooms[i] / counts[k] < WIDEST_SHARE)
                mix(&key, relation(rooms[i], counts[k]));
        }
    }
    return key;
}

bool sample_takes(struct sample *sample, const struct kernel_state *kernel,
                  const struct range *range)
{
    size_t rooms[MOST_ARGUMENTS],
        count = kernel->argument_count < MOST_ARGUMENTS ? kernel->argument_count : MOST_ARGUMENTS;
    uint64_t counts[MOST_ARGUMENTS];
    uintptr_t exact = 0, locals = 0;
    for (size_t d = 0; d < 3; d++)
        mix(&exact, range->offset[d]), mix(&exact, range->global[d]), mix(&exact, range->local[d]);
    for (size_t i = 0; i < count; i++) {
        const struct argument *argument = &kernel->arguments[i];
        mix(&exact, (rooms[i] = room_of(argument)) + (counts[i] = count_of(argument)));
        mix(&locals, argument->value.size ? 0 : argument->size);
    }
    uintptr_t kind = kind_of(range, rooms, counts, count) + locals;
    exact += locals;
    bool is_new = true;
    system_lock(LOCK_SAMPLES);
    for (size_t i = 0; i < sample->replays; i++)
        is_new &= sample->seen[2 * i] != exact &&
                  (sample->replays < FIRST_REPLAYS || sample->seen[2 * i + 1] != kind);
    is_new &= sample->replays < MOST_REPLAYS;
    if (is_new) {
        sample->seen = resized(sample->seen, sizeof(uintptr_t) * 2 * (sample->replays + 1));
        sample->seen[(size_t)2 * sample->replays] = exact;
        sample->seen[(size_t)2 * sample->replays++ + 1] = kind;
    }
    bool follows =
        atomic_exchange(&sample->is_suspect, false) && sample->follow_ups++ < MOST_FOLLOW_UPS;
    system_unlock(LOCK_SAMPLES);
    return is_new || follows;
}

void sample_forget(struct sample *sample)
{
    system_lock(LOCK_SAMPLES);
    sample->replays -= sample->replays > 0;
    system_unlock(LOCK_SAMPLES);
}
