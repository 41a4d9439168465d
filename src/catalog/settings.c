#include "catalog/settings.h"

#include <string.h>

/* These belong to loaders and to the stacks above OpenCL, not to any one runtime. */
#define PLAIN                                                                                      \
    "OCL_ICD_PLATFORM_SORT OCL_ICD_DEFAULT_PLATFORM PYOPENCL_CTX PYOPENCL_TEST PYOPENCL_NO_CACHE " \
    "PYOPENCL_COMPILER_OUTPUT ONEAPI_DEVICE_SELECTOR SYCL_UR_TRACE SYCL_CACHE_PERSISTENT "         \
    "SYCL_DEVICE_FILTER SYCL_DEVICE_ALLOWLIST OPENCV_OPENCL_DEVICE ZE_AFFINITY_MASK "              \
    "OMP_NUM_THREADS PYTHONHASHSEED OMP_TARGET_OFFLOAD LIBOMPTARGET_PLUGIN "                       \
    "LIBOMPTARGET_DEVICETYPE SYCL_UR_USE_LEVEL_ZERO_V2 UR_L0_USE_IMMEDIATE_COMMANDLISTS"
#define UNSAFE                                                                                     \
    "OCL_ICD_VENDORS OCL_ICD_FILENAMES OPENCL_VENDOR_PATH OPENCL_LAYERS OPENCL_LAYER_PATH "        \
    "LD_LIBRARY_PATH LD_PRELOAD PYOPENCL_BUILD_OPTIONS SYCL_PROGRAM_COMPILE_OPTIONS "              \
    "UR_ADAPTERS_SEARCH_PATH UR_ADAPTERS_FORCE_LOAD ZE_ENABLE_ALT_DRIVERS ZEL_LIBRARY_PATH"

struct strings settings_plain(const struct catalog *catalog)
{
    struct strings names = {0}, general = str_split(PLAIN, " ");
    LIST_EACH (const struct runtime, runtime, &catalog->known)
        list_extend(&names, &runtime->settings);
    list_extend(&names, &general);
    return str_unique(&names);
}

struct strings settings_all(const struct catalog *catalog)
{
    struct strings names = settings_plain(catalog), general = str_split(UNSAFE, " ");
    list_extend(&names, &general);
    LIST_EACH (const struct runtime, runtime, &catalog->known)
        list_extend(&names, &runtime->unsafe_settings);
    return str_unique(&names);
}

/* A report may hold any number of variables, so this builds no list. */
static bool is_word_of(const char *words, const char *name)
{
    size_t length = strlen(name);
    for (const char *word = words; *word; word += strspn(word, " ")) {
        size_t size = strcspn(word, " ");
        if (size == length && memcmp(word, name, size) == 0)
            return true;
        word += size;
    }
    return false;
}

static bool is_plain(const struct catalog *catalog, const char *name)
{
    LIST_EACH (const struct runtime, runtime, &catalog->known)
        if (str_listed(&runtime->settings, name))
            return true;
    return name && is_word_of(PLAIN, name);
}

bool settings_is_known(const struct catalog *catalog, const char *name)
{
    LIST_EACH (const struct runtime, runtime, &catalog->known)
        if (str_listed(&runtime->unsafe_settings, name))
            return true;
    return is_plain(catalog, name) || (name && is_word_of(UNSAFE, name));
}

bool settings_is_harmless(const struct catalog *catalog, const char *name, const char *value)
{
    /* Some values become part of a file's name, so refuse slashes. */
    return is_plain(catalog, name) && !strpbrk(value, "/\\\r\n") && strlen(value) < 256;
}

bool settings_is_cache_folder(const struct catalog *catalog, const char *name)
{
    LIST_EACH (const struct runtime, runtime, &catalog->known)
        if (name && str_equal(runtime->kernel_cache.variable, name))
            return true;
    return false;
}

struct strings settings_core_limits(const struct catalog *catalog)
{
    struct strings names = {0};
    LIST_EACH (const struct runtime, runtime, &catalog->known)
        if (runtime->cores_variable)
            list_add(&names, runtime->cores_variable);
    return str_unique(&names);
}
