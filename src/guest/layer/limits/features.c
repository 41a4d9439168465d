/* The stage for the calls that a GPU refuses when it lacks a whole feature. */
#include "guest/layer/commands.h"
#include "guest/layer/limits/gpu.h"
#include "guest/layer/stages.h"
#include "guest/layer/text.h"

static struct api next;

static cl_int need(bool has, struct subject call, const char *feature)
{
    return gpu_need(has, CL_INVALID_OPERATION, call, feature);
}

static cl_int CL_API_CALL create_sub_devices(cl_device_id device,
                                             const cl_device_partition_property *properties,
                                             cl_uint num_devices, cl_device_id *devices,
                                             cl_uint *num_devices_ret)
{
    cl_int status = gpu_need(gpu_reports(CLIENT_OPENCL, DEVICE_PARTITION_PROPERTIES),
                             CL_INVALID_VALUE, CALL(clCreateSubDevices), "sub-devices");
    return status ? status
                  : next.core.clCreateSubDevices(device, properties, num_devices, devices,
                                                 num_devices_ret);
}

static cl_int allows_queue(enum client client, cl_command_queue_properties flags)
{
    const struct subject call = CALL(clCreateCommandQueue);
    uint64_t lacking = flags & ~gpu_reports(client, DEVICE_QUEUE_ON_HOST_PROPERTIES);
    if (flags & CL_QUEUE_ON_DEVICE) {
        bool is_allowed = gpu_allows(client, DEVICE_MAX_ON_DEVICE_QUEUES);
        if (is_allowed && !gpu_reports(client, DEVICE_MAX_ON_DEVICE_QUEUES))
            gpu_warn(KIND_FEATURE, call, "the device reports no queues on the device");
        return gpu_need(is_allowed, CL_INVALID_QUEUE_PROPERTIES, call, "queues on the device");
    }
    bool lacks_order = lacking & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    return gpu_need(!lacks_order && !(lacking & CL_QUEUE_PROFILING_ENABLE),
                    CL_INVALID_QUEUE_PROPERTIES, call,
                    lacks_order ? "out-of-order queues" : "profiling");
}

static cl_command_queue CL_API_CALL create_queue(cl_context context, cl_device_id device,
                                                 cl_command_queue_properties flags,
                                                 cl_int *errcode_ret)
{
    /* This call takes only these two flags. Leave any other for the runtime to reject. */
    bool is_valid = !(
        flags & ~(cl_bitfield)(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE));
    return is_valid &&
                   fails(errcode_ret, allows_queue(objects_client(context, OBJECT_CONTEXT), flags))
               ? NULL
               : next.core.clCreateCommandQueue(context, device, flags, errcode_ret);
}

static cl_int allows_properties(enum client client, const cl_queue_properties *properties)
{
    cl_int status = CL_SUCCESS;
    for (const cl_queue_properties *at = properties; !status && at && *at; at += 2) {
        if (*at == CL_QUEUE_PROPERTIES)
            status = allows_queue(client, at[1]);
        if (*at == CL_QUEUE_SIZE)
            status = gpu_admit(client, CALL(clCreateCommandQueue),
                               (struct demand){DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, at[1], "the size",
                                               KIND_MEMORY_SIZE},
                               CL_INVALID_VALUE);
    }
    return status;
}

static cl_command_queue CL_API_CALL create_queue_with(cl_context context, cl_device_id device,
                                                      const cl_queue_properties *properties,
                                                      cl_int *errcode_ret)
{
    enum client client = objects_client(context, OBJECT_CONTEXT);
    return fails(errcode_ret, need(gpu_has_version(client, 200),
                                   CALL(clCreateCommandQueueWithProperties), "OpenCL 2.0")) ||
                   fails(errcode_ret, allows_properties(client, properties))
               ? NULL
               : next.core.clCreateCommandQueueWithProperties(context, device, properties,
                                                              errcode_ret);
}

static cl_command_queue CL_API_CALL create_queue_with_khr(cl_context context, cl_device_id device,
                                                          const cl_queue_properties *properties,
                                                          cl_int *errcode_ret)
{
    return fails(errcode_ret,
                 allows_properties(objects_client(context, OBJECT_CONTEXT), properties))
               ? NULL
               : next.named.clCreateCommandQueueWithPropertiesKHR(context, device, properties,
                                                                  errcode_ret);
}

static cl_int CL_API_CALL set_default_queue(cl_context context, cl_device_id device,
                                            cl_command_queue queue)
{
    cl_int status = need(gpu_reports(CLIENT_OPENCL, DEVICE_MAX_ON_DEVICE_QUEUES),
                         CALL(clSetDefaultDeviceCommandQueue), "queues on the device");
    return status ? status : next.core.clSetDefaultDeviceCommandQueue(context, device, queue);
}

static cl_int CL_API_CALL get_queue_info(cl_command_queue queue, cl_command_queue_info name,
                                         QUERY_PARAMETERS)
{
    return name == CL_QUEUE_DEVICE_DEFAULT && gpu_has_version(CLIENT_OPENCL, 210) &&
                   !gpu_reports(CLIENT_OPENCL, DEVICE_MAX_ON_DEVICE_QUEUES)
               ? ANSWER(cl_command_queue, NULL)
               : next.core.clGetCommandQueueInfo(queue, name, QUERY);
}

static cl_int has_pipes(struct subject call)
{
    return need(gpu_reports(CLIENT_OPENCL, DEVICE_PIPE_SUPPORT), call, "pipes");
}

static cl_mem CL_API_CALL create_pipe(cl_context context, cl_mem_flags flags, cl_uint packet_size,
                                      cl_uint max_packets, const cl_pipe_properties *properties,
                                      cl_int *errcode_ret)
{
    const struct demand packet = {DEVICE_PIPE_MAX_PACKET_SIZE, packet_size, "the packet's size",
                                  KIND_MEMORY_SIZE};
    return fails(errcode_ret, has_pipes(CALL(clCreatePipe))) ||
                   fails(errcode_ret,
                         gpu_admit(CLIENT_OPENCL, CALL(clCreatePipe), packet, CL_INVALID_PIPE_SIZE))
               ? NULL
               : next.core.clCreatePipe(context, flags, packet_size, max_packets, properties,
                                        errcode_ret);
}

static cl_int CL_API_CALL get_pipe_info(cl_mem pipe, cl_pipe_info name, QUERY_PARAMETERS)
{
    return gpu_reports(CLIENT_OPENCL, DEVICE_PIPE_SUPPORT)
               ? next.core.clGetPipeInfo(pipe, name, QUERY)
               : CL_INVALID_MEM_OBJECT;
}

static cl_sampler CL_API_CALL create_sampler(cl_context context, cl_bool normalized,
                                             cl_addressing_mode addressing, cl_filter_mode filter,
                                             cl_int *errcode_ret)
{
    return fails(errcode_ret, need(gpu_reports(CLIENT_OPENCL, DEVICE_IMAGE_SUPPORT),
                                   CALL(clCreateSampler), "images"))
               ? NULL
               : next.core.clCreateSampler(context, normalized, addressing, filter, errcode_ret);
}

static cl_program CL_API_CALL create_program_with_il(cl_context context, const void *il,
                                                     size_t length, cl_int *errcode_ret)
{
    return fails(errcode_ret, need(gpu_has_il(objects_client(context, OBJECT_CONTEXT)),
                                   CALL(clCreateProgramWithIL), "SPIR-V"))
               ? NULL
               : next.core.clCreateProgramWithIL(context, il, length, errcode_ret);
}

static cl_int CL_API_CALL set_specialization(cl_program program, cl_uint id, size_t size,
                                             const void *value)
{
    cl_int status = need(gpu_has_il(objects_client(program, OBJECT_PROGRAM)),
                         CALL(clSetProgramSpecializationConstant), "SPIR-V");
    return status ? status : next.core.clSetProgramSpecializationConstant(program, id, size, value);
}

static cl_program CL_API_CALL create_built_in_program(cl_context context, cl_uint num_devices,
                                                      const cl_device_id *devices,
                                                      const char *names, cl_int *errcode_ret)
{
    if (!names || !num_devices || !devices)
        return next.core.clCreateProgramWithBuiltInKernels(context, num_devices, devices, names,
                                                           errcode_ret);
    fails(errcode_ret, gpu_need(false, CL_INVALID_VALUE, CALL(clCreateProgramWithBuiltInKernels),
                                "such built-in kernel"));
    return NULL;
}

static cl_int CL_API_CALL get_sub_group_info(cl_kernel kernel, cl_device_id device,
                                             cl_kernel_sub_group_info name, size_t input_size,
                                             const void *input, QUERY_PARAMETERS)
{
    cl_int status =
        need(gpu_reports(objects_client(kernel, OBJECT_KERNEL), DEVICE_MAX_NUM_SUB_GROUPS),
             CALL(clGetKernelSubGroupInfo), "sub-groups");
    return status
               ? status
               : next.core.clGetKernelSubGroupInfo(kernel, device, name, input_size, input, QUERY);
}

static cl_int CL_API_CALL enqueue_native_kernel(cl_command_queue queue, native_kernel function,
                                                void *args, size_t size, cl_uint num_mems,
                                                const cl_mem *mems, const void **locations,
                                                EVENT_PARAMETERS)
{
    cl_int status =
        need(gpu_reports(CLIENT_OPENCL, DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL,
             CALL(clEnqueueNativeKernel), "native kernels");
    return status ? status
                  : next.core.clEnqueueNativeKernel(queue, function, args, size, num_mems, mems,
                                                    locations, EVENTS);
}

static uint64_t svm_of(const void *handle, enum object_kind kind)
{
    return gpu_reports(objects_client(handle, kind), DEVICE_SVM_CAPABILITIES);
}

static void *CL_API_CALL svm_alloc(cl_context context, cl_svm_mem_flags flags, size_t size,
                                   cl_uint alignment)
{
    const struct subject call = CALL(clSVMAlloc);
    uint64_t has = svm_of(context, OBJECT_CONTEXT);
    if (need(has, call, "shared virtual memory") ||
        need(!(flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) || (has & CL_DEVICE_SVM_FINE_GRAIN_BUFFER),
             call, "fine-grained memory") ||
        need(!(flags & CL_MEM_SVM_ATOMICS) || (has & CL_DEVICE_SVM_ATOMICS), call,
             "atomics on shared memory"))
        return NULL;
    return next.core.clSVMAlloc(context, flags, size, alignment);
}

#define DEFINE_SVM(name, parameters, arguments)                                                    \
    static cl_int CL_API_CALL on_##name(cl_command_queue queue,                                    \
                                        UNWRAP parameters EVENT_PARAMETERS)                        \
    {                                                                                              \
        cl_int status = need(svm_of(queue, OBJECT_QUEUE), CALL(name), "shared virtual memory");    \
        return status ? status : next.core.name(queue, UNWRAP arguments EVENTS);                   \
    }
SVM_TRANSFER_COMMANDS(DEFINE_SVM)
SVM_DEVICE_COMMANDS(DEFINE_SVM)

static cl_int CL_API_CALL set_svm_argument(cl_kernel kernel, cl_uint index, const void *pointer)
{
    cl_int status = need(svm_of(kernel, OBJECT_KERNEL), CALL(clSetKernelArgSVMPointer),
                         "shared virtual memory");
    return status ? status : next.core.clSetKernelArgSVMPointer(kernel, index, pointer);
}

static cl_int CL_API_CALL set_exec_info(cl_kernel kernel, cl_kernel_exec_info name, size_t size,
                                        const void *value)
{
    const struct subject call = CALL(clSetKernelExecInfo);
    cl_int status = CL_SUCCESS;
    if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS)
        status = need(svm_of(kernel, OBJECT_KERNEL), call, "shared virtual memory");
    if (name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && value && size == sizeof(cl_bool) &&
        *(const cl_bool *)value)
        status = need(svm_of(kernel, OBJECT_KERNEL) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM, call,
                      "access to the host's memory");
    return status ? status : next.core.clSetKernelExecInfo(kernel, name, size, value);
}

void features_attach(struct api *api)
{
    next = *api;
    REPLACE(api->core.clCreateSubDevices, create_sub_devices);
    REPLACE(api->core.clCreateCommandQueue, create_queue);
    REPLACE(api->core.clCreateCommandQueueWithProperties, create_queue_with);
    REPLACE(api->named.clCreateCommandQueueWithPropertiesKHR, create_queue_with_khr);
    REPLACE(api->core.clSetDefaultDeviceCommandQueue, set_default_queue);
    REPLACE(api->core.clGetCommandQueueInfo, get_queue_info);
    REPLACE(api->core.clCreatePipe, create_pipe);
    REPLACE(api->core.clGetPipeInfo, get_pipe_info);
    REPLACE(api->core.clCreateSampler, create_sampler);
    REPLACE(api->core.clCreateProgramWithIL, create_program_with_il);
    REPLACE(api->core.clSetProgramSpecializationConstant, set_specialization);
    REPLACE(api->core.clCreateProgramWithBuiltInKernels, create_built_in_program);
    REPLACE(api->core.clGetKernelSubGroupInfo, get_sub_group_info);
    REPLACE(api->core.clEnqueueNativeKernel, enqueue_native_kernel);
    REPLACE(api->core.clSVMAlloc, svm_alloc);
    REPLACE(api->core.clSetKernelExecInfo, set_exec_info);
    if (gpu_reports(CLIENT_OPENCL, DEVICE_SVM_CAPABILITIES))
        return;
    REPLACE(api->core.clSetKernelArgSVMPointer, set_svm_argument);
    SVM_TRANSFER_COMMANDS(REPLACE_COMMAND)
    SVM_DEVICE_COMMANDS(REPLACE_COMMAND)
}
