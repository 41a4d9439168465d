#include "like/library/extensions.h"

#include "like/library/launch.h"
#include "like/library/refusal.h"
#include "like/library/waiting.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* A part of a function's name, and its extension. */
static const char *const OWNERS[][2] = {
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

/* Any other function ends in its vendor's name, which the names of that vendor's extensions have.
 */
static bool profile_has_function(const char *name)
{
    for (size_t i = 0; i < sizeof OWNERS / sizeof *OWNERS; i++)
        if (strstr(name, OWNERS[i][0]))
            return profile_has_extension(OWNERS[i][1]);
    const char *vendor = name + strlen(name);
    char prefix[32];
    while (vendor > name && isupper((unsigned char)vendor[-1]))
        vendor--;
    snprintf(prefix, sizeof prefix, "cl_%s_", vendor);
    for (char *c = prefix; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return !*vendor || strstr(settings.texts[DEVICE_EXTENSIONS], prefix) || serves_sycl();
}

static int32_t (*_Atomic replay)(uint32_t queue_count, handle *queues, handle commands, WAITS);

static int32_t replay_and_count(uint32_t queue_count, handle *queues, handle commands, WAITS)
{
    return launch_count(replay(queue_count, queues, commands, count, waits, event));
}

void *extension_function(const char *name, void *function)
{
    if (!function || (settings.profile && !profile_has_function(name)))
        return NULL;
    if (strncmp(name, "clEnqueue", strlen("clEnqueue")) == 0 || strstr(name, "Blocking"))
        waiting_give_up();
    if (strcmp(name, "clEnqueueCommandBufferKHR") != 0)
        return function;
    replay = (int32_t(*)(uint32_t, handle *, handle, WAITS))function;
    return (void *)replay_and_count;
}

void *like_GetExtensionFunctionAddressForPlatform(handle platform, const char *name)
{
    return extension_function(name, real.GetExtensionFunctionAddressForPlatform(platform, name));
}
