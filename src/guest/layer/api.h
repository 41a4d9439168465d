/* The layer is the library that an .icd file names in place of a runtime. It runs inside the user's
 * program, loads the runtime, and replaces entries of that runtime's own dispatch table. So it
 * works under any loader, and every object stays the runtime's own. docs/dev/layer.md has the
 * design. */
#ifndef GUEST_LAYER_API_H
#define GUEST_LAYER_API_H

#include "like/khronos.h"

#include <CL/cl_icd.h>
#include <stdbool.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define UNWRAP(...) __VA_ARGS__

/* The byte that fills memory which must not be read. As a float or a double, it is a NaN. */
enum { POISON = 0xff };

#define HOST_POINTER (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR)

/* The last parameters of every query and of every command, and the same as arguments. */
#define QUERY_PARAMETERS size_t value_size, void *value, size_t *value_size_ret
#define QUERY value_size, value, value_size_ret
#define EVENT_PARAMETERS cl_uint num_events, const cl_event *wait_list, cl_event *event
#define EVENTS num_events, wait_list, event

typedef void(CL_CALLBACK *context_callback)(const char *, const void *, size_t, void *);
typedef void(CL_CALLBACK *program_callback)(cl_program, void *);
typedef void(CL_CALLBACK *event_callback)(cl_event, cl_int, void *);
typedef void(CL_CALLBACK *memory_callback)(cl_mem, void *);
typedef void(CL_CALLBACK *native_kernel)(void *);
typedef void(CL_CALLBACK *svm_callback)(cl_command_queue, cl_uint, void **, void *);

/* Headers from before 2022 lack this provisional extension. */
typedef cl_int(CL_API_CALL *enqueue_command_buffer_function)(cl_uint num_queues,
                                                             cl_command_queue *queues,
                                                             void *command_buffer,
                                                             EVENT_PARAMETERS);

/* Those headers also lack these functions, each of which takes a program. */
typedef cl_int(CL_API_CALL *function_pointer_function)(cl_device_id, cl_program, const char *name,
                                                       cl_ulong *pointer);
typedef cl_int(CL_API_CALL *variable_pointer_function)(cl_device_id, cl_program, const char *name,
                                                       size_t *size, void **pointer);
typedef cl_int(CL_API_CALL *variable_transfer_function)(cl_command_queue, cl_program,
                                                        const char *name, cl_bool blocking,
                                                        size_t size, size_t offset, void *data,
                                                        EVENT_PARAMETERS);
typedef cl_int(CL_API_CALL *specialization_function)(cl_program, cl_uint id, size_t size,
                                                     const void *value);

/* The extension functions that programs look up by name and that some stage replaces: X(name,
 * type). */
#define NAMED_FUNCTIONS(X)                                                                         \
    X(clEnqueueCommandBufferKHR, enqueue_command_buffer_function)                                  \
    X(clCreateProgramWithILKHR, clCreateProgramWithILKHR_fn)                                       \
    X(clSetProgramSpecializationConstant, specialization_function)                                 \
    X(clGetDeviceFunctionPointerINTEL, function_pointer_function)                                  \
    X(clGetDeviceGlobalVariablePointerINTEL, variable_pointer_function)                            \
    X(clEnqueueReadGlobalVariableINTEL, variable_transfer_function)                                \
    X(clEnqueueWriteGlobalVariableINTEL, variable_transfer_function)                               \
    X(clCreateCommandQueueWithPropertiesKHR, clCreateCommandQueueWithPropertiesKHR_fn)             \
    X(clCreateBufferWithPropertiesINTEL, clCreateBufferWithPropertiesINTEL_fn)                     \
    X(clDeviceMemAllocINTEL, clDeviceMemAllocINTEL_fn)                                             \
    X(clHostMemAllocINTEL, clHostMemAllocINTEL_fn)                                                 \
    X(clSharedMemAllocINTEL, clSharedMemAllocINTEL_fn)                                             \
    X(clMemFreeINTEL, clMemFreeINTEL_fn)                                                           \
    X(clMemBlockingFreeINTEL, clMemBlockingFreeINTEL_fn)                                           \
    X(clGetMemAllocInfoINTEL, clGetMemAllocInfoINTEL_fn)                                           \
    X(clSetKernelArgMemPointerINTEL, clSetKernelArgMemPointerINTEL_fn)                             \
    X(clEnqueueMemcpyINTEL, clEnqueueMemcpyINTEL_fn)

/* Every function that a stage can replace. One that the runtime lacks is NULL, and stays NULL. */
struct api {
    cl_icd_dispatch core;
    struct {
#define FIELD(name, type) type name;
        NAMED_FUNCTIONS(FIELD)
#undef FIELD
    } named;
};

/* The runtime's own functions, for calls that no stage should see. They include the kernel
 * cache. */
extern struct api runtime;

/* For a stage's attach function: replaces an entry, unless the runtime lacks that function. */
#define REPLACE(entry, function) ((entry) = (entry) ? (function) : NULL)

/* For a function that creates an object: if `status` is an error, stores it and returns true. */
static inline bool fails(cl_int *errcode_ret, cl_int status)
{
    if (errcode_ret && status)
        *errcode_ret = status;
    return status;
}

#endif
