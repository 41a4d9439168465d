#include "guest/layer/sanitize/watch.h"

#include "guest/layer/findings.h"
#include "guest/layer/record.h"
#include "guest/layer/sanitize/system_pages.h"
#include "guest/layer/settings.h"
#include "guest/layer/system.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SUSPECTS = 64 };

struct launch {
    struct launch *older, *newer; /* under LOCK_SAMPLES, like the next two */
    size_t holders;
    bool has_ended;
    _Atomic cl_event event;
    struct sample *sample;
    struct snapshot *snapshot; /* or NULL */
    cl_uint count;
    struct guard *guards[]; /* of each argument, or NULL */
};

static struct launch *oldest, *newest;
/* The launch that a crash is counted against. It is cleared if the process turns out to survive. */
static struct launch *_Atomic accused;

static void release(struct launch *launch)
{
    system_lock(LOCK_SAMPLES);
    bool is_last = !--launch->holders;
    system_unlock(LOCK_SAMPLES);
    if (!is_last)
        return;
    if (launch->event)
        runtime.core.clReleaseEvent(launch->event);
    for (cl_uint i = 0; i < launch->count; i++)
        guards_release(launch->guards[i]);
    snapshot_release(launch->snapshot);
    free(launch);
}

static cl_uint index_of(const struct launch *launch, const struct guard *guard)
{
    cl_uint index = 0;
    while (index < launch->count && launch->guards[index] != guard)
        index++;
    return index;
}

struct suspects {
    struct launch *items[MOST_SUSPECTS];
    size_t count;
};

/* Finds the oldest launches whose execution status is from `first` to `last`, and takes a reference
 * to each. If `guard` is set, it finds only those that have it as an argument. Runtimes differ in
 * how soon they report a launch as running. */
static void find_suspects(struct suspects *out, const struct guard *guard, cl_int first,
                          cl_int last)
{
    size_t count = 0;
    system_lock(LOCK_SAMPLES);
    for (struct launch *launch = oldest; launch && count < MOST_SUSPECTS; launch = launch->newer)
        if (!guard || index_of(launch, guard) < launch->count)
            (out->items[count++] = launch)->holders++;
    system_unlock(LOCK_SAMPLES);
    out->count = 0;
    for (size_t i = 0; i < count; i++) {
        cl_int state = CL_RUNNING;
        cl_event event = out->items[i]->event;
        if (event)
            runtime.core.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state,
                                        &state, NULL);
        if (state <= first && state >= last)
            out->items[out->count++] = out->items[i];
        else
            release(out->items[i]);
    }
}

static void release_suspects(const struct suspects *suspects)
{
    for (size_t i = 0; i < suspects->count; i++)
        release(suspects->items[i]);
}

static void report(const struct suspects *suspects, const struct guard *guard, const char *access,
                   ptrdiff_t offset)
{
    struct text names = {0}, others = {0}, message = {0}, position = {0};
    const struct launch *first = suspects->count ? suspects->items[0] : NULL;
    cl_uint index = first ? index_of(first, guard) : 0;
    for (size_t i = 0; first && i < suspects->count; i++) {
        struct sample *sample = suspects->items[i]->sample;
        if (text_has_word(names.data, sample->name))
            continue;
        text_add(&names, "%s%s", i ? " " : "", sample->name);
        if (i)
            text_add(&others, "%s%s", others.size ? ", " : "\nIt may also have been ",
                     sample->name);
    }
    text_add(&position, "%u %d", index, offset < 0);
    if (first)
        text_add(&message, "kernel %s: ", first->sample->name);
    else
        text_add(&message, "the host, or a kernel through a stored pointer: ");
    text_add(&message, "%s at byte %lld of ", access, (long long)offset);
    if (first && index < first->count)
        text_add(&message, "argument %u, ", index);
    text_add(&message, "%s of %llu bytes%s", guard->context ? "an allocation" : "a buffer",
             (unsigned long long)guard->size, others.size ? others.data : "");
    bool accepted =
        findings_add(&(struct finding){ENTRY_FAULT, KIND_OUT_OF_BOUNDS, first ? names.data : "host",
                                       position.data, message.data, .is_vague = first});
    for (size_t i = 0; first && !accepted && i < suspects->count; i++) {
        snapshot_suspect(suspects->items[i]->snapshot, true);
        if (!suspects->items[i]->snapshot)
            suspects->items[i]->sample->is_suspect = true;
    }
    free(names.data), free(others.data), free(message.data), free(position.data);
}

/* Reports a changed canary. Several launches can be suspects, since a runtime may call back so late
 * that the next launch has used the same buffer too. */
static void check(struct guard *guard, bool thorough)
{
    struct suspects suspects;
    ptrdiff_t offset = 0;
    if (!guard || !guards_check(guard, thorough, &offset))
        return;
    find_suspects(&suspects, guard, CL_RUNNING, CL_COMPLETE);
    report(&suspects, guard, "a write", offset);
    release_suspects(&suspects);
}

void watch_check(struct guard *guard)
{
    check(guard, true);
}

static void acquit(struct launch *launch)
{
    if (!launch || !atomic_compare_exchange_strong(&accused, &launch, NULL))
        return;
    __atomic_sub_fetch(&launch->sample->crash->count, 1, __ATOMIC_RELAXED);
    snapshot_suspect(launch->snapshot, false);
    release(launch);
}

static void end(struct launch *launch)
{
    for (cl_uint i = 0; i < launch->count; i++)
        check(launch->guards[i], false);
    system_lock(LOCK_SAMPLES);
    if (!launch->has_ended) {
        *(launch->older ? &launch->older->newer : &oldest) = launch->newer;
        *(launch->newer ? &launch->newer->older : &newest) = launch->older;
    }
    launch->has_ended = true;
    system_unlock(LOCK_SAMPLES);
    acquit(launch);
    snapshot_settle(launch->snapshot, launch->event);
}

static void CL_CALLBACK on_end(cl_event event, cl_int state, void *launch)
{
    (void)event, (void)state;
    end(launch);
    release(launch);
}

void watch_catch_up(void)
{
    struct suspects ended;
    do {
        find_suspects(&ended, NULL, CL_COMPLETE, CL_COMPLETE);
        for (size_t i = 0; i < ended.count; i++)
            end(ended.items[i]);
        release_suspects(&ended);
    } while (ended.count == MOST_SUSPECTS);
}

struct launch *watch_begin(struct sample *sample, const struct kernel_state *kernel,
                           struct snapshot *snapshot)
{
    struct launch *launch = zeroed(sizeof *launch + kernel->argument_count * sizeof(void *));
    launch->holders = 1;
    launch->sample = sample;
    launch->snapshot = snapshot;
    launch->count = kernel->argument_count;
    for (cl_uint i = 0; i < launch->count; i++) {
        const struct argument *argument = &kernel->arguments[i];
        const struct object *memory = argument->bound == BOUND_MEMORY
                                          ? objects_find(objects_bound(argument), OBJECT_MEMORY)
                                          : NULL;
        if (memory && (launch->guards[i] = objects_whole(memory)->memory.guard))
            guards_hold(launch->guards[i]);
        if (argument->bound == BOUND_SVM || argument->bound == BOUND_USM)
            launch->guards[i] = guards_find(objects_bound(argument));
    }
    watch_faults();
    system_lock(LOCK_SAMPLES);
    launch->older = newest;
    *(newest ? &newest->newer : &oldest) = launch;
    newest = launch;
    system_unlock(LOCK_SAMPLES);
    return launch;
}

void watch_until(struct launch *launch, cl_event event)
{
    launch->event = event;
    if (!event || runtime.core.clSetEventCallback(event, CL_COMPLETE, on_end, launch) != CL_SUCCESS)
        on_end(event, CL_COMPLETE, launch);
}

/* Whether code in `library` may be this launch's kernel. A runtime puts a kernel's code in no
 * library, or in one that is named after the kernel. */
static bool may_be_in(const struct launch *launch, const char *library)
{
    size_t length = strlen(launch->sample->name);
    return !*library || (text_starts(library, launch->sample->name) && library[length] == '.');
}

/* Opens the fence that was hit, and reports the access. Taking locks is safe: the thread is in a
 * kernel or in the program's own code, so it holds none of ours or the runtime's. */
static bool mend(const struct fault *fault, struct guard *guard)
{
    static const char *const ACCESSES[] = {
        [ACCESS_UNKNOWN] = "an access", [ACCESS_READ] = "a read", [ACCESS_WRITE] = "a write"};
    struct suspects suspects;
    char library[LONGEST_FILE_NAME];
    if (!guards_open_fence(guard, fault->address))
        return false;
    system_library_at(fault->code, library);
    find_suspects(&suspects, guard, CL_RUNNING, CL_RUNNING);
    if (!suspects.count) {
        find_suspects(&suspects, NULL, CL_RUNNING, CL_RUNNING);
        for (size_t i = suspects.count; i--;) {
            if (may_be_in(suspects.items[i], library))
                continue;
            release(suspects.items[i]);
            suspects.items[i] = suspects.items[--suspects.count];
        }
    }
    report(&suspects, guard, ACCESSES[fault->access], fault->address - guard->start);
    release_suspects(&suspects);
    return true;
}

/* Check this before asking the runtime about launches. Only a thread in a kernel's code is sure to
 * hold none of the runtime's locks. */
static bool may_be_kernel(const char *library)
{
    bool may = false;
    system_lock(LOCK_SAMPLES);
    for (const struct launch *launch = oldest; launch && !may; launch = launch->newer)
        may = may_be_in(launch, library);
    system_unlock(LOCK_SAMPLES);
    return may;
}

/* Counts a crash against the kernel that may be running. A JVM's compiled code is in no library
 * either, and faults on purpose. So the count is taken back if the process survives the next
 * handler. */
static void accuse(const struct fault *fault)
{
    struct suspects suspects = {.count = 0};
    char library[LONGEST_FILE_NAME];
    system_library_at(fault->code, library);
    if (fault->code && !strstr(library, LAYER_MARK) && may_be_kernel(library))
        find_suspects(&suspects, NULL, CL_RUNNING, CL_RUNNING);
    for (size_t i = 0; i < suspects.count; i++) {
        struct launch *launch = suspects.items[i];
        if (!may_be_in(launch, library) ||
            !atomic_compare_exchange_strong(&accused, &(struct launch *){NULL}, launch)) {
            release(launch);
            continue;
        }
        record_count(launch->sample->crash);
        snapshot_suspect(launch->snapshot, true);
        if (fault->is_fatal && !settings.leaves_faults && !settings.is_quiet)
            fprintf(stderr, "ocl-setup: kernel %s has crashed; `ocl-setup summary` may show why\n",
                    launch->sample->name);
    }
}

static bool handle(const struct fault *fault)
{
    struct guard *guard = fault->address ? guards_find(fault->address) : NULL;
    bool is_mended = guard && mend(fault, guard);
    guards_release(guard);
    if (!is_mended)
        accuse(fault);
    return is_mended;
}

static void survive(void)
{
    acquit(accused);
}

void watch_faults(void)
{
    static const struct fault_handler HANDLER = {handle, survive};
    system_watch_faults(&HANDLER);
}
