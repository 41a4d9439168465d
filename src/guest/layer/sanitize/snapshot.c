#include "guest/layer/sanitize/snapshot.h"

#include "guest/layer/record.h"
#include "guest/layer/sanitize/guards.h"
#include "guest/layer/sanitize/system_replay.h"
#include "guest/layer/settings.h"

#include <stdlib.h>
#include <string.h>

#define KERNEL_ACCESS (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)

/* Where an argument's memory is */
struct source {
    const void *whole; /* a buffer's or an image's object, or an allocation's start */
    struct span span;  /* the range of `whole` to copy */
    const struct object *object;
    cl_mem_flags flags;
    bool is_usm;
};

struct snapshot {
    struct job *job; /* a draft in memory at first, and then the mapped file */
    size_t size;
    struct source *sources;
    struct span *block_spans; /* for each block, the range of its `whole` that it covers */

    cl_command_queue queue;
    cl_context context;
    cl_uint num_events;
    const cl_event *wait_list;
    cl_event last;      /* the event of the latest copy, or NULL */
    atomic_int holders; /* one reference for the launch, and one for the copies */
};

static const char *describe_memory(const struct argument *given, struct source *source,
                                   struct job_argument *argument)
{
    if (given->bound != BOUND_MEMORY) {
        struct guard *guard = guards_find(objects_bound(given));
        size_t offset = guard ? (uintptr_t)objects_bound(given) - (uintptr_t)guard->start : 0;
        bool is_inside = guard && guard->context && offset < guard->size;
        if (is_inside) {
            *source = (struct source){
                guard->start, {0, guard->size}, .is_usm = given->bound == BOUND_USM};
            argument->part = (struct span){offset, guard->size - offset};
        }
        guards_release(guard);
        return is_inside ? NULL : "an argument points outside every allocation";
    }
    const struct object *object = objects_find(objects_bound(given), OBJECT_MEMORY);
    if (!object || object->serial != given->serial || object->memory.type == CL_MEM_OBJECT_PIPE)
        return "an argument is a pipe, or has been released";
    argument->part = (struct span){object->memory.offset, object->memory.size};
    *source = (struct source){object->memory.element ? object : objects_whole(object),
                              argument->part, .object = object};
    runtime.core.clGetMemObjectInfo(objects_bound(given), CL_MEM_FLAGS, sizeof source->flags,
                                    &source->flags, NULL);
    return NULL;
}

/* Arguments that overlap share one block, so that they overlap in the simulator too. */
static void give_block(struct snapshot *snapshot, size_t index)
{
    struct job *job = snapshot->job;
    const struct source *source = &snapshot->sources[index];
    size_t end = source->span.at + source->span.size;
    for (size_t i = 0; i < index; i++) {
        size_t block = job->arguments[i].block;
        struct span *span = &snapshot->block_spans[block];
        if (snapshot->sources[i].whole != source->whole || end <= span->at ||
            span->at + span->size <= source->span.at)
            continue;
        end = end > span->at + span->size ? end : span->at + span->size;
        span->at = span->at < source->span.at ? span->at : source->span.at;
        span->size = end - span->at;
        job_blocks(job)[block].access &= source->flags;
        job->arguments[index].block = block;
        return;
    }
    struct job_block *block = &job_blocks(job)[job->block_count];
    *block = (struct job_block){.access = source->flags & KERNEL_ACCESS,
                                .type = source->object ? source->object->memory.type
                                                       : CL_MEM_OBJECT_BUFFER};
    if (source->object && block->type != CL_MEM_OBJECT_BUFFER) {
        memcpy(block->extent, source->object->memory.extent, sizeof block->extent);
        runtime.core.clGetImageInfo(objects_handle(source->object), CL_IMAGE_FORMAT,
                                    sizeof block->format, &block->format, NULL);
    }
    snapshot->block_spans[job->block_count] = source->span;
    job->arguments[index].block = job->block_count++;
}

static struct span reserve(struct snapshot *snapshot, size_t size, size_t alignment)
{
    struct span span = {(snapshot->size + alignment - 1) / alignment * alignment, size};
    snapshot->size = span.at + size;
    return span;
}

/* Returns why the argument cannot be replayed, or NULL if it can. */
static const char *describe(struct snapshot *snapshot, const struct argument *given, size_t index)
{
    struct job_argument *argument = &snapshot->job->arguments[index];
    argument->value = given->value.size ? reserve(snapshot, given->value.size, sizeof(cl_long16))
                                        : (struct span){0, given->size};
    if (given->bound == BOUND_NOTHING)
        return "an argument is not set";
    if (given->bound == BOUND_VALUE || !objects_bound(given))
        return NULL;
    if (given->bound == BOUND_SAMPLER) {
        cl_sampler sampler = objects_bound(given);
        if (!objects_find(sampler, OBJECT_SAMPLER))
            return "a sampler has been released";
        argument->kind = JOB_SAMPLER;
        runtime.core.clGetSamplerInfo(sampler, CL_SAMPLER_NORMALIZED_COORDS, sizeof(cl_bool),
                                      &argument->is_normalized, NULL);
        runtime.core.clGetSamplerInfo(sampler, CL_SAMPLER_ADDRESSING_MODE, sizeof(cl_uint),
                                      &argument->addressing, NULL);
        runtime.core.clGetSamplerInfo(sampler, CL_SAMPLER_FILTER_MODE, sizeof(cl_uint),
                                      &argument->filter, NULL);
        return NULL;
    }
    argument->kind = JOB_MEMORY;
    const char *reason = describe_memory(given, &snapshot->sources[index], argument);
    if (!reason)
        give_block(snapshot, index);
    return reason;
}

/* Each copy waits for the one before it. */
#define AFTER_LAST(snapshot)                                                                       \
    (snapshot)->last ? 1 : (snapshot)->num_events,                                                 \
        (snapshot)->last ? &(snapshot)->last : (snapshot)->wait_list

static bool goes_on(struct snapshot *snapshot, cl_int status, const cl_event *event)
{
    if (!status && snapshot->last)
        runtime.core.clReleaseEvent(snapshot->last);
    if (!status)
        snapshot->last = *event;
    return !status;
}

static bool read_buffer(struct snapshot *snapshot, cl_mem mem, size_t size, void *to)
{
    cl_event event = NULL;
    return goes_on(snapshot,
                   runtime.core.clEnqueueReadBuffer(snapshot->queue, mem, CL_FALSE, 0, size, to,
                                                    AFTER_LAST(snapshot), &event),
                   &event);
}

/* For an object that the host may not read: copy it to a buffer on the device, and read that. */
static bool read_through_copy(struct snapshot *snapshot, const struct object *object, void *to)
{
    const struct memory_state *memory = &object->memory;
    cl_event event = NULL;
    cl_mem mem = objects_handle(object),
           copy =
               runtime.core.clCreateBuffer(snapshot->context, 0, memory->size, NULL, &(cl_int){0});
    if (!copy)
        return false;
    cl_int status =
        memory->element
            ? runtime.core.clEnqueueCopyImageToBuffer(snapshot->queue, mem, copy, (size_t[3]){0},
                                                      memory->extent, 0, AFTER_LAST(snapshot),
                                                      &event)
            : runtime.core.clEnqueueCopyBuffer(snapshot->queue, mem, copy, 0, 0, memory->size,
                                               AFTER_LAST(snapshot), &event);
    bool ok = goes_on(snapshot, status, &event) && read_buffer(snapshot, copy, memory->size, to);
    runtime.core.clReleaseMemObject(copy);
    return ok;
}

static bool copy(struct snapshot *snapshot, const struct source *source, void *to)
{
    cl_event event = NULL;
    if (source->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS))
        return read_through_copy(snapshot, source->object, to);
    if (source->object && !source->object->memory.element)
        return read_buffer(snapshot, objects_handle(source->object), source->span.size, to);
    cl_int status =
        source->object
            ? runtime.core.clEnqueueReadImage(
                  snapshot->queue, objects_handle(source->object), CL_FALSE, (size_t[3]){0},
                  source->object->memory.extent, 0, 0, to, AFTER_LAST(snapshot), &event)
            : (source->is_usm ? runtime.named.clEnqueueMemcpyINTEL
                              : runtime.core.clEnqueueSVMMemcpy)(snapshot->queue, CL_FALSE, to,
                                                                 source->whole, source->span.size,
                                                                 AFTER_LAST(snapshot), &event);
    return goes_on(snapshot, status, &event);
}

/* Enqueues the copies of the arguments. A last command sets `is_filled`, since the kernel may crash
 * before a callback could. */
static bool fill(struct snapshot *snapshot, const struct kernel_state *kernel)
{
    struct job *job = snapshot->job;
    bool ok = true;
    for (size_t i = 0; ok && i < job->argument_count; i++) {
        struct job_argument *argument = &job->arguments[i];
        const struct source *source = &snapshot->sources[i];
        if (argument->value.at)
            memcpy((char *)job + argument->value.at, kernel->arguments[i].value.data,
                   argument->value.size);
        if (argument->kind != JOB_MEMORY)
            continue;
        size_t start = snapshot->block_spans[argument->block].at;
        argument->part.at -= start;
        ok =
            copy(snapshot, source,
                 (char *)job + job_blocks(job)[argument->block].bytes.at + source->span.at - start);
    }
    cl_mem one = ok ? runtime.core.clCreateBuffer(snapshot->context, CL_MEM_COPY_HOST_PTR, 1,
                                                  &(cl_uchar){1}, &(cl_int){0})
                    : NULL;
    ok = one && read_buffer(snapshot, one, 1, &job->is_filled);
    if (one)
        runtime.core.clReleaseMemObject(one);
    return ok;
}

/* Lays the job out in memory. If the launch cannot be replayed, records why and returns false. */
static bool plan(struct snapshot *snapshot, const struct object *kernel,
                 const struct sample *sample)
{
    struct job *job = snapshot->job;
    const char *reason = !settings.replay_driver ? "no simulator runs on this system"
                         : !sample->recipe.size  ? "it was not built from OpenCL C source"
                                                 : NULL;
    job->name = reserve(snapshot, strlen(sample->name) + 1, 1);
    job->recipe = reserve(snapshot, sample->recipe.size, 1);
    for (size_t i = 0; !reason && i < job->argument_count; i++)
        reason = describe(snapshot, &kernel->kernel.arguments[i], i);
    size_t bytes = 0;
    for (size_t i = 0; i < job->block_count; i++) {
        job_blocks(job)[i].bytes =
            reserve(snapshot, snapshot->block_spans[i].size, JOB_BLOCK_ALIGNMENT);
        bytes += snapshot->block_spans[i].size;
    }
    if (reason)
        record_replay(sample->name, REPLAY_IMPOSSIBLE, reason);
    else if (bytes > JOB_MOST_BYTES)
        record_replay(sample->name, REPLAY_TOO_LARGE, "its arguments have more than 256 MB");
    return !reason && bytes <= JOB_MOST_BYTES;
}

static void CL_CALLBACK end_copies(cl_event event, cl_int state, void *snapshot)
{
    (void)event, (void)state;
    snapshot_release(snapshot);
}

struct snapshot *snapshot_take(cl_command_queue queue, const struct object *kernel,
                               const struct sample *sample, const struct range *range,
                               cl_uint num_events, const cl_event *wait_list, cl_event *filled)
{
    size_t count = kernel->kernel.argument_count,
           head = sizeof(struct job) +
                  count * (sizeof(struct job_argument) + sizeof(struct job_block));
    const struct object *context = kernel->parent->parent;
    struct job *draft = zeroed(head);
    struct snapshot *snapshot = zeroed(sizeof *snapshot);
    *snapshot = (struct snapshot){draft,
                                  head,
                                  zeroed(count * sizeof(struct source)),
                                  zeroed(count * sizeof(struct span)),
                                  queue,
                                  objects_handle(context),
                                  num_events,
                                  .wait_list = wait_list};
    draft->argument_count = count;
    draft->dimensions = range->dimensions;
    draft->may_hold_pointers = guards_has_shared(context);
    for (size_t d = 0; d < 3; d++)
        draft->offset[d] = range->offset[d], draft->global[d] = range->global[d],
        draft->local[d] = range->local[d];
    bool is_planned = plan(snapshot, kernel, sample);
    struct job *job = snapshot->job = is_planned ? system_new_job(snapshot->size) : NULL;
    if (job) {
        memcpy(&job->is_filled, &draft->is_filled, head - offsetof(struct job, is_filled));
        memcpy((char *)job + job->name.at, sample->name, job->name.size);
        memcpy((char *)job + job->recipe.at, sample->recipe.data, job->recipe.size);
    }
    bool ok = job && fill(snapshot, &kernel->kernel);
    if (is_planned && !ok)
        record_replay(sample->name, REPLAY_IMPOSSIBLE,
                      job ? "the runtime could not copy its arguments"
                          : "the replay could not start, or the disk had no room for its data");
    free(draft), free(snapshot->sources), free(snapshot->block_spans);
    snapshot->holders = snapshot->last ? 2 : 1;
    if ((*filled = snapshot->last))
        runtime.core.clSetEventCallback(*filled, CL_COMPLETE, end_copies, snapshot);
    if (ok)
        return snapshot;
    if (*filled)
        runtime.core.clReleaseEvent(*filled);
    snapshot_settle(snapshot, false);
    snapshot_release(snapshot);
    return NULL;
}

void snapshot_suspect(struct snapshot *snapshot, bool is_suspect)
{
    if (snapshot)
        snapshot->job->is_suspect = is_suspect;
}

void snapshot_settle(struct snapshot *snapshot, bool has_run)
{
    if (snapshot && snapshot->job)
        snapshot->job->state = has_run ? JOB_ENDED : JOB_REFUSED;
}

void snapshot_release(struct snapshot *snapshot)
{
    if (!snapshot || --snapshot->holders)
        return;
    if (snapshot->job)
        system_unmap_job(snapshot->job, snapshot->size);
    free(snapshot);
}
