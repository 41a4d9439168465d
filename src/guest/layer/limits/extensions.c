#include "guest/layer/limits/extensions.h"

#include "guest/layer/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* Khronos assigns vendors' queries their numbers from this range. */
enum { FIRST_OF_VENDORS = 0x4000, LAST_OF_VENDORS = 0x4fff };
/* Headers lack these, or have them only as provisional. */
enum { FIRST_OF_COMMAND_BUFFER = 0x12a9, LAST_OF_COMMAND_BUFFER = 0x12b0 };

/* A device answers the queries from `first` to `last` if it has the extension, or if its OpenCL
 * version is at least `since` (0 means never). The first row that covers a query decides. */
static const struct {
    cl_device_info first, last;
    const char *extension;
    unsigned since;
} QUERIES[] = {
    {CL_DEVICE_IMAGE_PITCH_ALIGNMENT, CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT,
     "cl_khr_image2d_from_buffer", 200},
    {CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, "", 200},
    {CL_DEVICE_IL_VERSION, CL_DEVICE_IL_VERSION, "cl_khr_il_program", 200},
    {CL_DEVICE_MAX_NUM_SUB_GROUPS, CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS,
     "cl_khr_subgroups", 200},
    {CL_DEVICE_NUMERIC_VERSION, CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION,
     "cl_khr_extended_versioning", 300},
    {CL_DEVICE_UUID_KHR, CL_DEVICE_NODE_MASK_KHR, "cl_khr_device_uuid", 0},
    {CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, "", 300},
    {CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR,
     CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR,
     "cl_khr_integer_dot_product", 0},
    {FIRST_OF_COMMAND_BUFFER, LAST_OF_COMMAND_BUFFER, "cl_khr_command_buffer", 0},
    {CL_DEVICE_SPIR_VERSIONS, CL_DEVICE_SPIR_VERSIONS, "cl_khr_spir", 0},
    {CL_DEVICE_SUB_GROUP_SIZES_INTEL, CL_DEVICE_SUB_GROUP_SIZES_INTEL,
     "cl_intel_required_subgroup_size", 0},
    {CL_DEVICE_PCI_BUS_INFO_KHR, CL_DEVICE_PCI_BUS_INFO_KHR, "cl_khr_pci_bus_info", 0},
    {CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL, CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL,
     "cl_intel_command_queue_families", 0},
    {CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL,
     "cl_intel_unified_shared_memory", 0},
    {CL_DEVICE_IP_VERSION_INTEL, CL_DEVICE_FEATURE_CAPABILITIES_INTEL,
     "cl_intel_device_attribute_query", 0},
    {FIRST_OF_VENDORS, LAST_OF_VENDORS, "", 0},
};

bool extensions_have_query(enum client client, cl_device_info name)
{
    for (size_t i = 0; i < COUNT(QUERIES); i++)
        if (name >= QUERIES[i].first && name <= QUERIES[i].last)
            return gpu_has_extension(client, QUERIES[i].extension) ||
                   (QUERIES[i].since && gpu_has_version(client, QUERIES[i].since));
    return true;
}

/* A part of a function's name, and its extension. */
static const char *const FUNCTIONS[][2] = {
    {"MemAlloc", "cl_intel_unified_shared_memory"},
    {"WithILKHR", "cl_khr_il_program"},
    {"SubGroupInfoKHR", "cl_khr_subgroups"},
    {"CommandBuffer", "cl_khr_command_buffer"},
    {"clCommand", "cl_khr_command_buffer"},
    {"QueueWithPropertiesKHR", "cl_khr_create_command_queue"},
    {"SuggestedLocalWorkSizeKHR", "cl_khr_suggested_local_work_size"},
    {"SubDevicesEXT", "cl_ext_device_fission"},
    {"DevicePointerEXT", "cl_ext_buffer_device_address"},
};

bool extensions_have_function(enum client client, const char *name)
{
    for (size_t i = 0; i < COUNT(FUNCTIONS); i++)
        if (strstr(name, FUNCTIONS[i][0]))
            return gpu_has_extension(client, FUNCTIONS[i][1]);
    /* Any other function ends in a vendor's suffix, such as INTEL. Keep the function if the GPU has
     * some extension from that vendor. */
    const char *vendor = name + strlen(name);
    char prefix[32];
    while (vendor > name && isupper((unsigned char)vendor[-1]))
        vendor--;
    snprintf(prefix, sizeof prefix, "cl_%s_", vendor);
    for (char *c = prefix; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return !*vendor || client != CLIENT_OPENCL ||
           strstr(settings.reported.texts[DEVICE_EXTENSIONS], prefix);
}

/* A program that sees an NVIDIA device asks NVIDIA's queries, and may pass its compiler options. */
const char *extensions_supplied(void)
{
    return settings.reported.texts[DEVICE_WARP_SIZE_NV]
               ? "cl_nv_device_attribute_query cl_nv_compiler_options"
               : "";
}
