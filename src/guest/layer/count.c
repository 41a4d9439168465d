/* The stage that puts kernels in the job's record as they are built, and counts their launches. */
#include "guest/layer/objects.h"
#include "guest/layer/record.h"
#include "guest/layer/stages.h"
#include "guest/layer/text.h"
#include "like/layer_names.h"

#include <stdlib.h>
#include <string.h>

static struct api next;

static struct record_entry *entry_of(const char *name)
{
    if (text_starts(name, LEVEL_ZERO_OWN_KERNEL))
        return NULL;
    return record_find(
        (struct record_entry){.key = table_key(name, strlen(name)), .type = ENTRY_KERNEL}, name, "",
        "", &(bool){false});
}

static void note_built(cl_program program)
{
    struct text names;
    ASK(&names, runtime.core.clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES);
    for (char *name = names.data, *end; *name; name = end) {
        end = name + strcspn(name, ";");
        if (*end)
            *end++ = '\0';
        entry_of(name);
    }
    free(names.data);
}

/* With a callback, a build may still be running when the call returns. Its kernels are then
 * recorded by create_kernel. */
static cl_int CL_API_CALL build_program(cl_program program, cl_uint num_devices,
                                        const cl_device_id *devices, const char *options,
                                        program_callback notify, void *user_data)
{
    cl_int status =
        next.core.clBuildProgram(program, num_devices, devices, options, notify, user_data);
    if (!status && !notify)
        note_built(program);
    return status;
}

static cl_kernel CL_API_CALL create_kernel(cl_program program, const char *name,
                                           cl_int *errcode_ret)
{
    cl_kernel kernel = next.core.clCreateKernel(program, name, errcode_ret);
    if (kernel)
        entry_of(name);
    return kernel;
}

static cl_int count_launch(cl_kernel kernel, cl_int status)
{
    struct object *object = status ? NULL : objects_find(kernel, OBJECT_KERNEL);
    if (!object)
        return status;
    if (!object->kernel.launches)
        object->kernel.launches = entry_of(object->kernel.name);
    if (object->kernel.launches)
        record_count(object->kernel.launches);
    return status;
}

static cl_int CL_API_CALL enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint work_dim,
                                         const size_t *offset, const size_t *global,
                                         const size_t *local, EVENT_PARAMETERS)
{
    return count_launch(kernel, next.core.clEnqueueNDRangeKernel(queue, kernel, work_dim, offset,
                                                                 global, local, EVENTS));
}

static cl_int CL_API_CALL enqueue_task(cl_command_queue queue, cl_kernel kernel, EVENT_PARAMETERS)
{
    return count_launch(kernel, next.core.clEnqueueTask(queue, kernel, EVENTS));
}

static cl_int CL_API_CALL enqueue_command_buffer(cl_uint num_queues, cl_command_queue *queues,
                                                 void *command_buffer, EVENT_PARAMETERS)
{
    cl_int status =
        next.named.clEnqueueCommandBufferKHR(num_queues, queues, command_buffer, EVENTS);
    if (!status)
        record_count(entry_of("(a command buffer)"));
    return status;
}

void count_attach(struct api *api)
{
    next = *api;
    REPLACE(api->core.clBuildProgram, build_program);
    REPLACE(api->core.clCreateKernel, create_kernel);
    REPLACE(api->core.clEnqueueNDRangeKernel, enqueue_kernel);
    REPLACE(api->core.clEnqueueTask, enqueue_task);
    REPLACE(api->named.clEnqueueCommandBufferKHR, enqueue_command_buffer);
}
