/* The stage that watches each launch, and has a sample of them replayed. */
#include "guest/layer/commands.h"
#include "guest/layer/findings.h"
#include "guest/layer/record.h"
#include "guest/layer/sanitize/snapshot.h"
#include "guest/layer/sanitize/system_replay.h"
#include "guest/layer/sanitize/watch.h"
#include "guest/layer/settings.h"
#include "guest/layer/stages.h"
#include "guest/layer/system.h"

#include <stdlib.h>
#include <string.h>

static struct api next;
/* A forked child inherits the launches, but not the threads to run them. */
static unsigned long owner;

/* False if the launch has no work-item, or the runtime will refuse it. */
static bool read_range(cl_uint dimensions, const size_t *offset, const size_t *global,
                       const size_t *local, struct range *out)
{
    size_t items = 1;
    *out = (struct range){dimensions, .global = {1, 1, 1}};
    if (!global || dimensions < 1 || dimensions > 3)
        return false;
    for (size_t d = 0; d < 3; d++) {
        out->offset[d] = offset && d < dimensions ? offset[d] : 0;
        out->global[d] = d < dimensions ? global[d] : 1;
        out->local[d] = !local ? 0 : d < dimensions ? local[d] : 1;
        if (__builtin_mul_overflow(items, out->global[d], &items))
            return false;
    }
    return items;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, bool is_task, cl_uint work_dim,
                     const size_t *offset, const size_t *global, const size_t *local,
                     EVENT_PARAMETERS)
{
    return is_task ? next.core.clEnqueueTask(queue, kernel, EVENTS)
                   : next.core.clEnqueueNDRangeKernel(queue, kernel, work_dim, offset, global,
                                                      local, EVENTS);
}

static cl_int enqueue(cl_command_queue queue, cl_kernel kernel, bool is_task, cl_uint work_dim,
                      const size_t *offset, const size_t *global, const size_t *local,
                      EVENT_PARAMETERS)
{
    struct object *object = objects_find(kernel, OBJECT_KERNEL);
    struct range range;
    if (!object || !object->parent || !object->parent->parent || !num_events != !wait_list ||
        !read_range(work_dim, offset, global, local, &range))
        return launch(queue, kernel, is_task, work_dim, offset, global, local, EVENTS);
    struct sample *sample = sample_of(object);
    if (settings_simulate()) {
        record_replay(sample->name, REPLAY_WHOLE, "");
        return launch(queue, kernel, is_task, work_dim, offset, global, local, EVENTS);
    }
    cl_event filled = NULL, done = NULL, *all = NULL;
    struct snapshot *snapshot =
        settings.record && sample_takes(sample, &object->kernel, &range)
            ? snapshot_take(queue, object, sample, &range, num_events, wait_list, &filled)
            : NULL;
    if (snapshot) {
        all = zeroed((num_events + 1) * sizeof(cl_event));
        for (cl_uint i = 0; i <= num_events; i++)
            all[i] = i < num_events ? wait_list[i] : filled;
    }
    struct launch *watched = watch_begin(sample, &object->kernel, snapshot);
    cl_int status = launch(queue, kernel, is_task, work_dim, offset, global, local,
                           num_events + (all != NULL), all ? all : wait_list, &done);
    if (!status && event)
        runtime.core.clRetainEvent(*event = done);
    watch_until(watched, status ? NULL : done);
    if (snapshot)
        runtime.core.clReleaseEvent(filled);
    if (snapshot && status)
        sample_forget(sample);
    free(all);
    return status;
}

static cl_int CL_API_CALL enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint work_dim,
                                         const size_t *offset, const size_t *global,
                                         const size_t *local, EVENT_PARAMETERS)
{
    return enqueue(queue, kernel, false, work_dim, offset, global, local, EVENTS);
}

static cl_int CL_API_CALL enqueue_task(cl_command_queue queue, cl_kernel kernel, EVENT_PARAMETERS)
{
    return enqueue(queue, kernel, true, 1, NULL, &(size_t){1}, &(size_t){1}, EVENTS);
}

/* Check the guards after each wait: once a program has its results, it may end without running exit
 * handlers. */
static cl_int after_wait(cl_int status)
{
    watch_catch_up();
    return status;
}

#define DEFINE_READ(name, parameters, arguments)                                                   \
    static cl_int CL_API_CALL on_##name(cl_command_queue queue,                                    \
                                        UNWRAP parameters EVENT_PARAMETERS)                        \
    {                                                                                              \
        cl_int status = next.core.name(queue, UNWRAP arguments EVENTS);                            \
        return blocking ? after_wait(status) : status;                                             \
    }
READ_COMMANDS(DEFINE_READ)

static cl_int CL_API_CALL finish(cl_command_queue queue)
{
    return after_wait(next.core.clFinish(queue));
}

static cl_int CL_API_CALL wait_for_events(cl_uint num_events, const cl_event *events)
{
    return after_wait(next.core.clWaitForEvents(num_events, events));
}

/* Prints the faults at exit, and returns whether the process should fail. Under `run` it leaves
 * that to `run`, which waits for the replays and reads the record. Without `run`, only the exit
 * status can turn the job red. By now a test runner has stopped capturing the output. */
static bool judge_exit(void)
{
    struct text replayed = {0};
    if (owner == system_process()) {
        watch_catch_up();
        guards_each(watch_check);
    }
    if (settings.leaves_faults && record_is_kept())
        return false;
    text_add(&replayed, "%s", "");
    system_finish_replays(&replayed);
    bool has_faults = findings_print_held(replayed.data);
    if (has_faults)
        fputs("ocl-setup: this program fails because of those faults; `ocl-setup summary`, or the "
              "action's last step, shows them in full\n",
              stderr);
    free(replayed.data);
    return has_faults;
}

void launches_attach(struct api *api)
{
    next = *api;
    owner = system_process();
    findings_hold();
    system_prepare_for_forks();
    system_at_exit(judge_exit);
    READ_COMMANDS(REPLACE_COMMAND)
    REPLACE(api->core.clEnqueueNDRangeKernel, enqueue_kernel);
    REPLACE(api->core.clEnqueueTask, enqueue_task);
    REPLACE(api->core.clFinish, finish);
    REPLACE(api->core.clWaitForEvents, wait_for_events);
}
