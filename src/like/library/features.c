/* Calls that a GPU refuses when it lacks a whole feature. */
#include "like/library/memory.h"
#include "like/library/refusal.h"
#include "like/library/waiting.h"

enum { QUEUE_PROPERTIES = 0x1093, QUEUE_SIZE, OUT_OF_ORDER = 1, PROFILING = 2, ON_DEVICE = 4 };
enum {
    SVM_FINE_BUFFER = 2,
    SVM_FINE_SYSTEM = 4,
    SVM_ATOMICS = 8,
    MEM_SVM_FINE = 1 << 10,
    MEM_SVM_ATOMICS = 1 << 11
};
enum { NATIVE_KERNELS = 2, EXEC_FINE_SYSTEM = 0x11b7 };

static int32_t needs(bool has, const char *call, const char *feature)
{
    return has ? 0 : refuse_feature(CL_INVALID_OPERATION, call, feature);
}

int32_t like_CreateSubDevices(handle device, const intptr_t *properties, uint32_t room,
                              handle *devices, uint32_t *count)
{
    return profile_number(DEVICE_PARTITION_PROPERTIES)
               ? real.CreateSubDevices(device, properties, room, devices, count)
               : refuse_feature(CL_INVALID_VALUE, "clCreateSubDevices", "sub-devices");
}

static int32_t allows_queue(uint64_t flags)
{
    uint64_t lacking = flags & ~profile_number(DEVICE_QUEUE_ON_HOST_PROPERTIES);
    const char *feature =
        flags & ON_DEVICE
            ? profile_number(DEVICE_MAX_ON_DEVICE_QUEUES) ? NULL : "queues on the device"
        : lacking & OUT_OF_ORDER ? "out-of-order queues"
        : lacking & PROFILING    ? "profiling"
                                 : NULL;
    return feature ? refuse_feature(CL_INVALID_QUEUE_PROPERTIES, "clCreateCommandQueue", feature)
                   : 0;
}

handle like_CreateCommandQueue(handle context, handle device, uint64_t flags, int32_t *status)
{
    return fails(status, allows_queue(flags))
               ? NULL
               : real.CreateCommandQueue(context, device, flags, status);
}

handle like_CreateCommandQueueWithProperties(handle context, handle device,
                                             const uint64_t *properties, int32_t *status)
{
    static const char CALL[] = "clCreateCommandQueueWithProperties";
    int32_t refusal = needs(profile_has_version(200), CALL, "OpenCL 2.0");
    for (const uint64_t *at = properties; !refusal && at && *at; at += 2)
        refusal = *at == QUEUE_PROPERTIES ? allows_queue(at[1])
                  : *at == QUEUE_SIZE     ? within(DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, at[1], CALL,
                                                   "the size", CL_INVALID_VALUE)
                                          : 0;
    return fails(status, refusal)
               ? NULL
               : real.CreateCommandQueueWithProperties(context, device, properties, status);
}

handle like_CreatePipe(handle context, uint64_t flags, uint32_t packet, uint32_t packets,
                       const void *properties, int32_t *status)
{
    return fails(status, needs(profile_number(DEVICE_PIPE_SUPPORT), "clCreatePipe", "pipes")) ||
                   fails(status, within(DEVICE_PIPE_MAX_PACKET_SIZE, packet, "clCreatePipe",
                                        "the packet's size", CL_INVALID_PIPE_SIZE))
               ? NULL
               : real.CreatePipe(context, flags, packet, packets, properties, status);
}

handle like_CreateSampler(handle context, uint32_t normalized, uint32_t addressing, uint32_t filter,
                          int32_t *status)
{
    return fails(status, needs(profile_number(DEVICE_IMAGE_SUPPORT), "clCreateSampler", "images"))
               ? NULL
               : real.CreateSampler(context, normalized, addressing, filter, status);
}

int32_t like_GetSupportedImageFormats(handle context, uint64_t flags, uint32_t type, uint32_t room,
                                      void *formats, uint32_t *count)
{
    int32_t status = real.GetSupportedImageFormats(context, flags, type, room, formats, count);
    if (count && !profile_number(DEVICE_IMAGE_SUPPORT))
        *count = 0;
    return status;
}

handle like_CreateProgramWithIL(handle context, const void *module, size_t size, int32_t *status)
{
    return fails(status, needs(profile_has_il(), "clCreateProgramWithIL", "SPIR-V"))
               ? NULL
               : real.CreateProgramWithIL(context, module, size, status);
}

handle like_CreateProgramWithBuiltInKernels(handle context, uint32_t count, const handle *devices,
                                            const char *names, int32_t *status)
{
    (void)context, (void)count, (void)devices, (void)names;
    fails(status, refuse_feature(CL_INVALID_VALUE, "clCreateProgramWithBuiltInKernels",
                                 "built-in kernel of this runtime's"));
    return NULL;
}

int32_t like_GetKernelSubGroupInfo(handle kernel, handle device, uint32_t what, size_t input_size,
                                   const void *input, ANSWER)
{
    int32_t status =
        needs(profile_number(DEVICE_MAX_NUM_SUB_GROUPS), "clGetKernelSubGroupInfo", "sub-groups");
    return status ? status
                  : real.GetKernelSubGroupInfo(kernel, device, what, input_size, input, room, value,
                                               size);
}

int32_t like_EnqueueNativeKernel(handle queue, void *function, void *arguments, size_t size,
                                 uint32_t buffer_count, const handle *buffers, const void **places,
                                 WAITS)
{
    struct command command = COMMAND;
    int32_t status = needs(profile_number(DEVICE_EXECUTION_CAPABILITIES) & NATIVE_KERNELS,
                           "clEnqueueNativeKernel", "native kernels");
    return status ? status
                  : ENQUEUE(command, EnqueueNativeKernel, function, arguments, size, buffer_count,
                            buffers, places, );
}

void *like_SVMAlloc(handle context, uint64_t flags, size_t size, uint32_t alignment)
{
    static const char CALL[] = "clSVMAlloc";
    uint64_t has = profile_number(DEVICE_SVM_CAPABILITIES);
    if (needs(has, CALL, "shared virtual memory") ||
        needs(!(flags & MEM_SVM_FINE) || (has & SVM_FINE_BUFFER), CALL, "fine-grained memory") ||
        needs(!(flags & MEM_SVM_ATOMICS) || (has & SVM_ATOMICS), CALL,
              "atomics on shared memory") ||
        within(DEVICE_MAX_MEM_ALLOC_SIZE, size, CALL, "the size", CL_INVALID_BUFFER_SIZE))
        return NULL;
    memory_expect_svm();
    /* The host may watch such memory, and never wait. */
    if (flags & MEM_SVM_FINE)
        waiting_give_up();
    return real.SVMAlloc(context, flags, size, alignment);
}

int32_t like_SetKernelArgSVMPointer(handle kernel, uint32_t index, const void *pointer)
{
    int32_t status = needs(profile_number(DEVICE_SVM_CAPABILITIES), "clSetKernelArgSVMPointer",
                           "shared virtual memory");
    return status ? status : real.SetKernelArgSVMPointer(kernel, index, pointer);
}

int32_t like_SetKernelExecInfo(handle kernel, uint32_t what, size_t size, const void *value)
{
    bool wants_system =
        what == EXEC_FINE_SYSTEM && value && size == sizeof(uint32_t) && *(const uint32_t *)value;
    int32_t status =
        needs(!wants_system || (profile_number(DEVICE_SVM_CAPABILITIES) & SVM_FINE_SYSTEM),
              "clSetKernelExecInfo", "access to the host's memory");
    return status ? status : real.SetKernelExecInfo(kernel, what, size, value);
}
