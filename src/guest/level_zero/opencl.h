/* The OpenCL device that the driver computes on. It is reached through the ICD loader, as any
 * program's is, so the layer sees every call. */
#ifndef GUEST_LEVEL_ZERO_OPENCL_H
#define GUEST_LEVEL_ZERO_OPENCL_H

#include "guest/level_zero/api.h"
#include "like/khronos.h"

/* clang-format off */
#define LOADER_FUNCTIONS(X)                                                                        \
    X(GetPlatformIDs) X(GetPlatformInfo) X(GetExtensionFunctionAddressForPlatform)                 \
    X(GetDeviceIDs) X(GetDeviceInfo) X(CreateContext)                                              \
    X(CreateCommandQueue) X(ReleaseCommandQueue) X(Flush)                                          \
    X(CreateProgramWithIL) X(SetProgramSpecializationConstant) X(BuildProgram) X(CompileProgram)   \
    X(LinkProgram) X(GetProgramBuildInfo) X(RetainProgram) X(ReleaseProgram)                       \
    X(CreateKernel) X(ReleaseKernel) X(SetKernelArg) X(SetKernelExecInfo) X(GetKernelInfo)         \
    X(GetKernelWorkGroupInfo) X(GetKernelSubGroupInfo) X(EnqueueNDRangeKernel)                     \
    X(EnqueueMarkerWithWaitList) X(EnqueueBarrierWithWaitList) X(CreateUserEvent)                  \
    X(SetUserEventStatus) X(SetEventCallback) X(GetEventInfo) X(GetEventProfilingInfo)             \
    X(WaitForEvents) X(RetainEvent) X(ReleaseEvent)
#define USM_FUNCTIONS(X)                                                                           \
    X(clHostMemAllocINTEL) X(clDeviceMemAllocINTEL) X(clSharedMemAllocINTEL)                       \
    X(clMemBlockingFreeINTEL) X(clSetKernelArgMemPointerINTEL) X(clEnqueueMemcpyINTEL)             \
    X(clEnqueueMemFillINTEL)
/* clang-format on */

struct opencl {
#define FIELD(name) __typeof__(cl##name) *name;
    LOADER_FUNCTIONS(FIELD)
#undef FIELD
#define FIELD(name) name##_fn name;
    USM_FUNCTIONS(FIELD)
#undef FIELD
    /* NULL if the runtime lacks it. */
    cl_int(CL_API_CALL *find_variable)(cl_device_id, cl_program, const char *name, size_t *size,
                                       void **address);
    cl_device_id device;
    /* All of Level Zero's contexts share this one, so that any event can wait for any other. */
    cl_context context;
};

/* It does not change after opencl_start has returned true. */
extern struct opencl cl;

/* Finds the device on the first call. If there is none, it prints why. */
bool opencl_start(void);

/* Returns a numeric property of the device, whatever its width; or 0 if the device lacks it. */
uint64_t opencl_number(cl_device_info name);
/* Returns a text property of the device, which the caller frees. */
char *opencl_text(cl_device_info name);
bool opencl_has(const char *extension);

/* Creates an in-order queue with profiling. */
cl_command_queue opencl_queue(cl_int *status);
/* The driver's private queue, which never holds a command of the program's. */
cl_command_queue opencl_own_queue(void);
/* Gets the current time on the clock that profiles the device's events, in nanoseconds. */
cl_int opencl_now(uint64_t *time);

ze_result_t opencl_result(cl_int status);

#endif
