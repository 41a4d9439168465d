/* Starting the driver, its properties, and contexts. */
#include "guest/level_zero/device.h"
#include "guest/level_zero/memory.h"
#include "guest/level_zero/opencl.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* These two hold no state. Each handle only needs an address of its own. */
struct _ze_driver_handle_t {
    char unused;
};
struct _ze_context_handle_t {
    char unused;
};

static struct _ze_driver_handle_t the_driver;

static const char *const EXTENSIONS[] = {
    ZE_GLOBAL_OFFSET_EXP_NAME,
    ZE_MODULE_PROGRAM_EXP_NAME,
    ZE_EVENT_POOL_COUNTER_BASED_EXP_NAME,
    ZE_IMMEDIATE_COMMAND_LIST_APPEND_EXP_NAME,
    ZE_KERNEL_MAX_GROUP_SIZE_PROPERTIES_EXT_NAME,
    ZE_MEMORY_FREE_POLICIES_EXT_NAME,
};

static bool start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    return opencl_start() && pthread_once(&once, device_start) == 0;
}

static ze_result_t init(ze_init_flags_t flags)
{
    NEED(flags <= (ZE_INIT_FLAG_GPU_ONLY | ZE_INIT_FLAG_VPU_ONLY), INVALID_ENUMERATION);
    NEED(flags != ZE_INIT_FLAG_VPU_ONLY && start(), UNINITIALIZED);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_drivers(uint32_t *count, ze_driver_handle_t *drivers)
{
    NEED_POINTER(count);
    NEED(start(), UNINITIALIZED);
    if (list_length(count, drivers, 1))
        *drivers = &the_driver;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t init_drivers(uint32_t *count, ze_driver_handle_t *drivers,
                                ze_init_driver_type_desc_t *types)
{
    NEED_POINTER(count && types);
    NEED(types->flags, INVALID_ENUMERATION);
    if (types->flags & ZE_INIT_DRIVER_TYPE_FLAG_GPU)
        return get_drivers(count, drivers);
    *count = 0;
    return ZE_RESULT_SUCCESS;
}

DEFINE_GETTER(get_version, ze_driver_handle_t, ze_api_version_t, ZE_API_VERSION_1_12)

static ze_result_t get_properties(ze_driver_handle_t driver, ze_driver_properties_t *out)
{
    NEED_HANDLE(driver);
    NEED_POINTER(out);
    char *rest = NULL;
    uint32_t major = strtoul(OCL_SETUP_VERSION, &rest, 10), minor = strtoul(rest + 1, &rest, 10);
    out->driverVersion = major << 24 | minor << 16 | (uint32_t)strtoul(rest + 1, NULL, 10);
    memcpy(out->uuid.id, "ocl-setup driver", sizeof out->uuid.id);
    ze_driver_memory_free_ext_properties_t *freeing =
        chained(out->pNext, ZE_STRUCTURE_TYPE_DRIVER_MEMORY_FREE_EXT_PROPERTIES);
    if (freeing)
        freeing->freePolicies = ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_ipc_properties(ze_driver_handle_t driver, ze_driver_ipc_properties_t *out)
{
    NEED_HANDLE(driver);
    NEED_POINTER(out);
    out->flags = 0;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_extensions(ze_driver_handle_t driver, uint32_t *count,
                                  ze_driver_extension_properties_t *out)
{
    NEED_HANDLE(driver);
    NEED_POINTER(count);
    for (uint32_t i = 0, length = list_length(count, out, COUNT(EXTENSIONS)); i < length; i++) {
        snprintf(out[i].name, sizeof out[i].name, "%s", EXTENSIONS[i]);
        out[i].version = ZE_MAKE_VERSION(1, 0);
    }
    return ZE_RESULT_SUCCESS;
}

/* Programs call this to learn what exists, so it fails without a message. The loader itself exports
 * the functions of all our extensions. */
static ze_result_t find_function(ze_driver_handle_t driver, const char *name, void **function)
{
    NEED_HANDLE(driver);
    NEED_POINTER(name && function);
    *function = NULL;
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

static ze_result_t create_context(ze_driver_handle_t driver, const ze_context_desc_t *description,
                                  ze_context_handle_t *out)
{
    NEED_HANDLE(driver);
    NEED_POINTER(description && out);
    *out = zeroed(1, sizeof **out);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create_context_on(ze_driver_handle_t driver,
                                     const ze_context_desc_t *description, uint32_t count,
                                     ze_device_handle_t *devices, ze_context_handle_t *out)
{
    NEED(devices || !count, INVALID_SIZE);
    return create_context(driver, description, out);
}

static ze_result_t destroy_context(ze_context_handle_t context)
{
    NEED_HANDLE(context);
    memory_free_all(context);
    free(context);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_context_status(ze_context_handle_t context)
{
    NEED_HANDLE(context);
    return ZE_RESULT_SUCCESS;
}

void driver_attach(ze_dditable_t *api, ze_api_version_t version)
{
    api->Global.pfnInit = init;
    api->Driver.pfnGet = get_drivers;
    api->Driver.pfnGetApiVersion = get_version;
    api->Driver.pfnGetProperties = get_properties;
    api->Driver.pfnGetIpcProperties = get_ipc_properties;
    api->Driver.pfnGetExtensionProperties = get_extensions;
    api->Context.pfnCreate = create_context;
    api->Context.pfnDestroy = destroy_context;
    api->Context.pfnGetStatus = get_context_status;
    if (version >= ZE_API_VERSION_1_1) {
        api->Driver.pfnGetExtensionFunctionAddress = find_function;
        api->Context.pfnCreateEx = create_context_on;
    }
    if (version >= ZE_API_VERSION_1_10)
        api->Global.pfnInitDrivers = init_drivers;
}
