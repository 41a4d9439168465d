/* The device's properties. They come from the OpenCL device, so under --like they are the
 * profile's. */
#include "guest/level_zero/device.h"

#include "guest/level_zero/opencl.h"
#include "like/layer_names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { NANOSECONDS = 1000000000 };

struct _ze_device_handle_t the_device;

static uint32_t narrow(uint64_t number)
{
    return number > UINT32_MAX ? UINT32_MAX : (uint32_t)number;
}

void device_start(void)
{
    size_t sizes[3] = {1, 1, 1};
    cl.GetDeviceInfo(cl.device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sizes, sizes, NULL);
    the_device = (struct _ze_device_handle_t){
        .units = narrow(opencl_number(CL_DEVICE_MAX_COMPUTE_UNITS)),
        .most_in_group = narrow(opencl_number(CL_DEVICE_MAX_WORK_GROUP_SIZE)),
        .most_in_dimension = {narrow(sizes[0]), narrow(sizes[1]), narrow(sizes[2])},
        .largest_allocation = opencl_number(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
    };
}

/* Starts a query that fills one structure. */
#define BEGIN_QUERY(device, out)                                                                   \
    NEED_HANDLE(device);                                                                           \
    NEED_POINTER(out);                                                                             \
    clear_properties(out, sizeof *(out))

/* Starts a query for a list of at most one structure. */
#define BEGIN_LIST(device, count, out, total)                                                      \
    NEED_HANDLE(device);                                                                           \
    NEED_POINTER(count);                                                                           \
    if (!list_length(count, out, total))                                                           \
        return ZE_RESULT_SUCCESS;                                                                  \
    clear_properties(out, sizeof *(out))

static ze_result_t get_devices(ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *out)
{
    NEED_HANDLE(driver);
    NEED_POINTER(count);
    if (list_length(count, out, 1))
        *out = &the_device;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_parts(ze_device_handle_t device, uint32_t *count, ze_device_handle_t *out)
{
    NEED_HANDLE(device);
    NEED_POINTER(count);
    list_length(count, out, 0);
    return ZE_RESULT_SUCCESS;
}

DEFINE_GETTER(get_root, ze_device_handle_t, ze_device_handle_t, NULL)

static ze_result_t get_properties(ze_device_handle_t device, ze_device_properties_t *out)
{
    BEGIN_QUERY(device, out);
    /* SYCL ignores a device of any other type. The vendor's id stays 0, so that programs choose no
     * vendor-specific code. */
    out->type = ZE_DEVICE_TYPE_GPU;
    out->flags =
        opencl_number(CL_DEVICE_HOST_UNIFIED_MEMORY) ? ZE_DEVICE_PROPERTY_FLAG_INTEGRATED : 0;
    out->coreClockRate = narrow(opencl_number(CL_DEVICE_MAX_CLOCK_FREQUENCY));
    out->maxMemAllocSize = device->largest_allocation;
    out->maxHardwareContexts = UINT16_MAX;
    out->physicalEUSimdWidth = narrow(opencl_number(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT));
    out->numEUsPerSubslice = device->units;
    out->numThreadsPerEU = out->numSubslicesPerSlice = out->numSlices = 1;
    /* In the newer structure this field is ticks per second; in the older, nanoseconds per tick. */
    out->timerResolution = out->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2 ? NANOSECONDS : 1;
    out->timestampValidBits = out->kernelTimestampValidBits = 64;
    memcpy(out->uuid.id, "ocl-setup device", sizeof out->uuid.id);
    char *name = opencl_text(CL_DEVICE_NAME);
    snprintf(out->name, sizeof out->name, LEVEL_ZERO_DEVICE_NAME "%s", name);
    free(name);
    return ZE_RESULT_SUCCESS;
}

/* A runtime may list every size from 0 up, but `out` has room for only a few, so we keep the powers
 * of two. SYCL divides by the smallest size, so the list must not be empty. */
static void list_sub_groups(ze_device_compute_properties_t *out)
{
    size_t bytes = 0;
    if (cl.GetDeviceInfo(cl.device, CL_DEVICE_SUB_GROUP_SIZES_INTEL, 0, NULL, &bytes))
        bytes = 0;
    size_t *sizes = zeroed(bytes, 1);
    if (bytes)
        cl.GetDeviceInfo(cl.device, CL_DEVICE_SUB_GROUP_SIZES_INTEL, bytes, sizes, NULL);
    for (size_t i = 0; i < bytes / sizeof *sizes; i++)
        if (sizes[i] && !(sizes[i] & (sizes[i] - 1)) &&
            out->numSubGroupSizes < COUNT(out->subGroupSizes))
            out->subGroupSizes[out->numSubGroupSizes++] = narrow(sizes[i]);
    free(sizes);
    if (!out->numSubGroupSizes)
        out->subGroupSizes[out->numSubGroupSizes++] = 1;
}

static ze_result_t get_compute(ze_device_handle_t device, ze_device_compute_properties_t *out)
{
    BEGIN_QUERY(device, out);
    out->maxTotalGroupSize = device->most_in_group;
    out->maxGroupSizeX = device->most_in_dimension[0];
    out->maxGroupSizeY = device->most_in_dimension[1];
    out->maxGroupSizeZ = device->most_in_dimension[2];
    out->maxGroupCountX = out->maxGroupCountY = out->maxGroupCountZ = UINT32_MAX;
    out->maxSharedLocalMemory = narrow(opencl_number(CL_DEVICE_LOCAL_MEM_SIZE));
    list_sub_groups(out);
    return ZE_RESULT_SUCCESS;
}

/* Returns the newest version in the device's list, which looks like "SPIR-V_1.0 SPIR-V_1.1". */
static uint32_t newest_spirv(void)
{
    static const char START[] = "SPIR-V_1.";
    char *versions = opencl_text(CL_DEVICE_IL_VERSION);
    unsigned long newest = 0;
    for (char *at = versions; (at = strstr(at, START));) {
        unsigned long minor = strtoul(at + strlen(START), &at, 10);
        newest = minor > newest ? minor : newest;
    }
    free(versions);
    return ZE_MAKE_VERSION(1, (uint32_t)newest);
}

static ze_result_t get_module(ze_device_handle_t device, ze_device_module_properties_t *out)
{
    BEGIN_QUERY(device, out);
    out->spirvVersionSupported = newest_spirv();
    /* Both APIs give these bits the same meanings. */
    out->fp32flags = opencl_number(CL_DEVICE_SINGLE_FP_CONFIG) & UINT8_MAX;
    if (opencl_has("cl_khr_fp16")) {
        out->flags |= ZE_DEVICE_MODULE_FLAG_FP16;
        out->fp16flags = opencl_number(CL_DEVICE_HALF_FP_CONFIG) & UINT8_MAX;
    }
    if (opencl_has("cl_khr_fp64")) {
        out->flags |= ZE_DEVICE_MODULE_FLAG_FP64;
        out->fp64flags = opencl_number(CL_DEVICE_DOUBLE_FP_CONFIG) & UINT8_MAX;
    }
    if (opencl_has("cl_khr_int64_base_atomics") && opencl_has("cl_khr_int64_extended_atomics"))
        out->flags |= ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS;
    out->maxArgumentsSize = narrow(opencl_number(CL_DEVICE_MAX_PARAMETER_SIZE));
    out->printfBufferSize = narrow(opencl_number(CL_DEVICE_PRINTF_BUFFER_SIZE));
    memcpy(out->nativeKernelSupported.id, "ocl-setup module", sizeof out->nativeKernelSupported.id);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_queue_groups(ze_device_handle_t device, uint32_t *count,
                                    ze_command_queue_group_properties_t *out)
{
    BEGIN_LIST(device, count, out, 1);
    out->flags =
        ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    out->maxMemoryFillPatternSize = LARGEST_PATTERN;
    out->numQueues = 1;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_memories(ze_device_handle_t device, uint32_t *count,
                                ze_device_memory_properties_t *out)
{
    BEGIN_LIST(device, count, out, 1);
    out->totalSize = opencl_number(CL_DEVICE_GLOBAL_MEM_SIZE);
    snprintf(out->name, sizeof out->name, "The host's memory");
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_access(ze_device_handle_t device, ze_device_memory_access_properties_t *out)
{
    BEGIN_QUERY(device, out);
    /* Both APIs give these bits the same meanings. */
    out->hostAllocCapabilities = narrow(opencl_number(CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL));
    out->deviceAllocCapabilities = narrow(opencl_number(CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL));
    out->sharedSingleDeviceAllocCapabilities =
        narrow(opencl_number(CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL));
    out->sharedSystemAllocCapabilities =
        narrow(opencl_number(CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL));
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_caches(ze_device_handle_t device, uint32_t *count,
                              ze_device_cache_properties_t *out)
{
    BEGIN_LIST(device, count, out, 1);
    out->cacheSize = opencl_number(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
    return ZE_RESULT_SUCCESS;
}

/* Limits of 0 mean that the device has no images. */
static ze_result_t get_images(ze_device_handle_t device, ze_device_image_properties_t *out)
{
    BEGIN_QUERY(device, out);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_external(ze_device_handle_t device,
                                ze_device_external_memory_properties_t *out)
{
    BEGIN_QUERY(device, out);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_peering(ze_device_handle_t device, ze_device_handle_t peer,
                               ze_device_p2p_properties_t *out)
{
    BEGIN_QUERY(device && peer, out);
    out->flags = ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS | ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t can_access(ze_device_handle_t device, ze_device_handle_t peer, ze_bool_t *out)
{
    NEED_HANDLE(device && peer);
    NEED_POINTER(out);
    *out = device == peer;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_status(ze_device_handle_t device)
{
    NEED_HANDLE(device);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_times(ze_device_handle_t device, uint64_t *host, uint64_t *own)
{
    NEED_HANDLE(device);
    NEED_POINTER(host && own);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    *host = (uint64_t)now.tv_sec * NANOSECONDS + (uint64_t)now.tv_nsec;
    return opencl_result(opencl_now(own));
}

void device_attach(ze_dditable_t *api, ze_api_version_t version)
{
    api->Device.pfnGet = get_devices;
    api->Device.pfnGetSubDevices = get_parts;
    api->Device.pfnGetProperties = get_properties;
    api->Device.pfnGetComputeProperties = get_compute;
    api->Device.pfnGetModuleProperties = get_module;
    api->Device.pfnGetCommandQueueGroupProperties = get_queue_groups;
    api->Device.pfnGetMemoryProperties = get_memories;
    api->Device.pfnGetMemoryAccessProperties = get_access;
    api->Device.pfnGetCacheProperties = get_caches;
    api->Device.pfnGetImageProperties = get_images;
    api->Device.pfnGetExternalMemoryProperties = get_external;
    api->Device.pfnGetP2PProperties = get_peering;
    api->Device.pfnCanAccessPeer = can_access;
    api->Device.pfnGetStatus = get_status;
    if (version >= ZE_API_VERSION_1_1)
        api->Device.pfnGetGlobalTimestamps = get_times;
    if (version >= ZE_API_VERSION_1_7)
        api->Device.pfnGetRootDevice = get_root;
}
