/* The part of the OpenCL API that the probe calls, bound at run time to the machine's loader.
 * Declared here so that building needs no OpenCL headers. */
#ifndef PROBE_CHILD_OPENCL_H
#define PROBE_CHILD_OPENCL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef void *handle;

enum {
    CL_PLATFORM_NAME = 0x0902,
    CL_DEVICE_TYPE = 0x1000,
    CL_DEVICE_MAX_WORK_ITEM_SIZES = 0x1005,
    CL_DEVICE_IMAGE_SUPPORT = 0x1016,
    CL_DEVICE_SINGLE_FP_CONFIG = 0x101b,
    CL_DEVICE_NAME = 0x102b,
    CL_DRIVER_VERSION = 0x102d,
    CL_DEVICE_PROFILE = 0x102e,
    CL_DEVICE_VERSION = 0x102f,
    CL_DEVICE_EXTENSIONS = 0x1030,
    CL_DEVICE_SVM_CAPABILITIES = 0x1053,
    CL_DEVICE_IL_VERSION = 0x105b,
    CL_CONTEXT_PLATFORM = 0x1084,
    CL_PROGRAM_BUILD_LOG = 0x1183,
    CL_KERNEL_WORK_GROUP_SIZE = 0x11b0,
    CL_DEVICE_TYPE_DEFAULT = 1 << 0,
    CL_DEVICE_TYPE_CPU = 1 << 1,
    CL_DEVICE_TYPE_GPU = 1 << 2,
    CL_DEVICE_TYPE_ACCELERATOR = 1 << 3,
    CL_FP_ROUND_TO_NEAREST = 1 << 2,
    CL_MEM_READ_WRITE = 1 << 0,
    CL_MEM_WRITE_ONLY = 1 << 1,
    CL_MEM_READ_ONLY = 1 << 2,
    CL_MEM_COPY_HOST_PTR = 1 << 5,
};
#define CL_DEVICE_TYPE_ALL 0xffffffffU

/* Each with its place in a driver's dispatch table. */
#define OPENCL_FUNCTIONS(X)                                                                        \
    X(0, int32_t, GetPlatformIDs, (uint32_t, handle *, uint32_t *))                                \
    X(1, int32_t, GetPlatformInfo, (handle, uint32_t, size_t, void *, size_t *))                   \
    X(2, int32_t, GetDeviceIDs, (handle, uint64_t, uint32_t, handle *, uint32_t *))                \
    X(3, int32_t, GetDeviceInfo, (handle, uint32_t, size_t, void *, size_t *))                     \
    X(65, void *, GetExtensionFunctionAddress, (const char *))                                     \
    X(4, handle, CreateContext, (const intptr_t *, uint32_t, handle *, void *, void *, int32_t *)) \
    X(5, handle, CreateContextFromType, (const intptr_t *, uint64_t, void *, void *, int32_t *))   \
    X(9, handle, CreateCommandQueue, (handle, handle, uint64_t, int32_t *))                        \
    X(26, handle, CreateProgramWithSource, (handle, uint32_t, const char **, size_t *, int32_t *)) \
    X(30, int32_t, BuildProgram, (handle, uint32_t, handle *, const char *, void *, void *))       \
    X(33, int32_t, GetProgramBuildInfo, (handle, handle, uint32_t, size_t, void *, size_t *))      \
    X(34, handle, CreateKernel, (handle, const char *, int32_t *))                                 \
    X(40, int32_t, GetKernelWorkGroupInfo, (handle, handle, uint32_t, size_t, void *, size_t *))   \
    X(14, handle, CreateBuffer, (handle, uint64_t, size_t, void *, int32_t *))                     \
    X(38, int32_t, SetKernelArg, (handle, uint32_t, size_t, const void *))                         \
    X(59, int32_t, EnqueueNDRangeKernel,                                                           \
      (handle, handle, uint32_t, size_t *, size_t *, size_t *, uint32_t, void *, void *))          \
    X(48, int32_t, EnqueueReadBuffer,                                                              \
      (handle, handle, uint32_t, size_t, size_t, void *, uint32_t, void *, void *))                \
    X(47, int32_t, Finish, (handle))                                                               \
    X(18, int32_t, ReleaseMemObject, (handle))                                                     \
    X(37, int32_t, ReleaseKernel, (handle))                                                        \
    X(29, int32_t, ReleaseProgram, (handle))                                                       \
    X(11, int32_t, ReleaseCommandQueue, (handle))                                                  \
    X(7, int32_t, ReleaseContext, (handle))

struct opencl {
    void *loader; /* NULL if the driver is called directly */
    void **table; /* that driver's */
#define DECLARE(slot, result, name, parameters) result(*name) parameters;
    OPENCL_FUNCTIONS(DECLARE)
#undef DECLARE
};

/* Takes the functions from the driver of a platform or device, with no loader. */
void opencl_bind_driver(struct opencl *cl, handle object);
/* A function from after OpenCL 1.0, which an old loader may lack. If so, it reports an error. */
bool opencl_bind_newer(const struct opencl *cl, void *function, const char *name, int slot);

#endif
