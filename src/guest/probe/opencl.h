/* The part of the OpenCL API that the probe calls, bound at run time to the machine's loader. */
#ifndef GUEST_PROBE_OPENCL_H
#define GUEST_PROBE_OPENCL_H

#include "like/khronos.h"

#include <CL/cl_icd.h>
#include <stdbool.h>
#include <stddef.h>

/* Every loader has these. */
/* clang-format off */
#define OPENCL_FUNCTIONS(X) \
    X(GetPlatformIDs) X(GetPlatformInfo) X(GetDeviceIDs) \
    X(GetDeviceInfo) X(GetExtensionFunctionAddress) X(CreateContext) \
    X(CreateContextFromType) X(CreateCommandQueue) X(CreateProgramWithSource) \
    X(BuildProgram) X(GetProgramBuildInfo) X(CreateKernel) \
    X(GetKernelWorkGroupInfo) X(CreateBuffer) X(SetKernelArg) \
    X(EnqueueNDRangeKernel) X(EnqueueReadBuffer) X(Finish) \
    X(ReleaseMemObject) X(ReleaseKernel) X(ReleaseProgram) \
    X(ReleaseCommandQueue) X(ReleaseContext)
/* clang-format on */

struct opencl {
    void *loader;                 /* NULL if the driver is called directly */
    const cl_icd_dispatch *table; /* that driver's dispatch table */
#define DECLARE(name) __typeof__(cl##name) *name;
    OPENCL_FUNCTIONS(DECLARE)
#undef DECLARE
};

/* Every object of an ICD starts with its driver's dispatch table. */
static inline const cl_icd_dispatch *opencl_table_of(const void *object)
{
    return *(const cl_icd_dispatch *const *)object;
}

/* Takes the functions from the driver of a platform or device, with no loader. */
void opencl_bind_driver(struct opencl *cl, const void *object);

/* Finds any other function. An old loader may lack it; this then reports an error and gives
 * NULL. */
#define OPENCL_FIND(cl, name)                                                                      \
    ((__typeof__(name) *)opencl_find(cl, #name, offsetof(cl_icd_dispatch, name)))
void *opencl_find(const struct opencl *cl, const char *name, size_t offset);

#endif
