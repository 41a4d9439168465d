/* The stage that turns the reports of SYCL's own sanitizers into findings. It does nothing until
 * the process turns out to use one. */
#include "guest/layer/client.h"
#include "guest/layer/stages.h"
#include "guest/layer/sycl/log.h"
#include "guest/layer/system.h"

#include <stdlib.h>
#include <string.h>

/* Each of the three sanitizers adds a variable to device code whose name ends in this. */
#define IN_DEVICE_CODE "sanKernelMetadata"
/* The property by which a program tells SYCL to start a sanitizer. */
#define IN_PROGRAM "sanUsed"

static struct api next;

static void look_at_code(const void *code, size_t size)
{
    const size_t length = strlen(IN_DEVICE_CODE), rare = strcspn(IN_DEVICE_CODE, "K");
    if (size < length || !client_may_offload())
        return;
    const char *at = (const char *)code + rare, *end = at + size - length + 1;
    for (; (at = memchr(at, 'K', (size_t)(end - at))); at++)
        if (memcmp(at - rare, IN_DEVICE_CODE, length) == 0) {
            sycl_log_start();
            return;
        }
}

static bool is_asked_for(void)
{
    const char *layers = getenv("UR_ENABLE_LAYERS");
    return (layers && strstr(layers, "SAN")) || system_program_has(IN_PROGRAM);
}

/* Start as early as this, since a bad call of sycl::free can come before any device code is
 * loaded. */
static cl_context CL_API_CALL create_context(const cl_context_properties *properties,
                                             cl_uint num_devices, const cl_device_id *devices,
                                             context_callback notify, void *user_data,
                                             cl_int *errcode_ret)
{
    if (client_may_offload() && is_asked_for())
        sycl_log_start();
    return next.core.clCreateContext(properties, num_devices, devices, notify, user_data,
                                     errcode_ret);
}

static cl_program CL_API_CALL create_with_il(cl_context context, const void *il, size_t length,
                                             cl_int *errcode_ret)
{
    cl_program program = next.core.clCreateProgramWithIL(context, il, length, errcode_ret);
    if (program)
        look_at_code(il, length);
    return program;
}

static cl_program CL_API_CALL create_with_binary(cl_context context, cl_uint num_devices,
                                                 const cl_device_id *devices, const size_t *lengths,
                                                 const unsigned char **binaries,
                                                 cl_int *binary_status, cl_int *errcode_ret)
{
    cl_program program = next.core.clCreateProgramWithBinary(context, num_devices, devices, lengths,
                                                             binaries, binary_status, errcode_ret);
    if (program)
        look_at_code(binaries[0], lengths[0]);
    return program;
}

/* A sanitizer asks for a kernel's name just before it reports on it. */
static cl_int CL_API_CALL get_kernel_info(cl_kernel kernel, cl_kernel_info name, QUERY_PARAMETERS)
{
    sycl_log_follow();
    return next.core.clGetKernelInfo(kernel, name, QUERY);
}

static cl_int CL_API_CALL finish(cl_command_queue queue)
{
    cl_int status = next.core.clFinish(queue);
    sycl_log_follow();
    return status;
}

static cl_int CL_API_CALL wait_for_events(cl_uint num_events, const cl_event *events)
{
    cl_int status = next.core.clWaitForEvents(num_events, events);
    sycl_log_follow();
    return status;
}

void sycl_sanitizers_attach(struct api *api)
{
    next = *api;
    REPLACE(api->core.clCreateContext, create_context);
    REPLACE(api->core.clCreateProgramWithIL, create_with_il);
    REPLACE(api->core.clCreateProgramWithBinary, create_with_binary);
    REPLACE(api->core.clGetKernelInfo, get_kernel_info);
    REPLACE(api->core.clFinish, finish);
    REPLACE(api->core.clWaitForEvents, wait_for_events);
}
