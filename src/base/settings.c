#include "base/settings.h"

#include <string.h>

#define PLAIN                                                                                      \
    "CL_CONFIG_CPU_TARGET_ARCH CL_CONFIG_CPU_TBB_NUM_WORKERS CL_CONFIG_CPU_VECTORIZER_MODE "       \
    "CL_CONFIG_USE_VECTORIZER CL_CONFIG_USE_FAST_RELAXED_MATH "                                    \
    "CL_CONFIG_CPU_RT_LOOP_UNROLL_FACTOR "                                                         \
    "CL_CONFIG_CPU_FORCE_WORK_GROUP_SIZE CL_CONFIG_CPU_FORCE_MAX_WORK_GROUP_SIZE "                 \
    "CL_CONFIG_CPU_FORCE_GLOBAL_MEM_SIZE CL_CONFIG_CPU_FORCE_MAX_MEM_ALLOC_SIZE "                  \
    "CL_CONFIG_CPU_FORCE_LOCAL_MEM_SIZE CL_CONFIG_CPU_FORCE_PRIVATE_MEM_SIZE "                     \
    "CL_CONFIG_STACK_DEFAULT_SIZE CL_CONFIG_STACK_EXTRA_SIZE CL_CONFIG_CPU_STREAMING_ALWAYS "      \
    "CL_CONFIG_CPU_EXPENSIVE_MEM_OPT CL_CONFIG_ENABLE_PARALLEL_COPY CL_CONFIG_DEVICES "            \
    "DPCPP_CPU_NUM_CUS DPCPP_CPU_CU_AFFINITY DPCPP_CPU_PLACES DPCPP_CPU_SCHEDULE "                 \
    "POCL_DEVICES POCL_LLVM_CPU_NAME POCL_KERNELLIB_NAME POCL_CPU_MAX_CU_COUNT "                   \
    "POCL_MAX_PTHREAD_COUNT POCL_MAX_WORK_GROUP_SIZE POCL_MEMORY_LIMIT POCL_KERNEL_CACHE "         \
    "POCL_WORK_GROUP_METHOD POCL_WORK_GROUP_SPECIALIZATION POCL_AFFINITY POCL_DEBUG "              \
    "POCL_SIGFPE_HANDLER POCL_CPU_LOCAL_MEM_SIZE OCLGRIND_DATA_RACES OCLGRIND_UNINITIALIZED "      \
    "OCLGRIND_CHECK_API OCLGRIND_NUM_THREADS OCLGRIND_MAX_ERRORS OCLGRIND_QUICK RUSTICL_ENABLE "   \
    "OCL_ICD_PLATFORM_SORT OCL_ICD_DEFAULT_PLATFORM PYOPENCL_CTX PYOPENCL_TEST PYOPENCL_NO_CACHE " \
    "PYOPENCL_COMPILER_OUTPUT ONEAPI_DEVICE_SELECTOR SYCL_UR_TRACE SYCL_CACHE_PERSISTENT "         \
    "SYCL_DEVICE_FILTER ZE_AFFINITY_MASK OMP_NUM_THREADS PYTHONHASHSEED"
#define POWERFUL                                                                                   \
    "OCL_ICD_VENDORS OCL_ICD_FILENAMES OPENCL_VENDOR_PATH OPENCL_LAYERS OPENCL_LAYER_PATH "        \
    "LD_LIBRARY_PATH LD_PRELOAD POCL_CACHE_DIR POCL_EXTRA_BUILD_FLAGS PYOPENCL_BUILD_OPTIONS "     \
    "OCLGRIND_PLUGINS OCLGRIND_BUILD_OPTIONS SYCL_PROGRAM_COMPILE_OPTIONS "                        \
    "UR_ADAPTERS_SEARCH_PATH "                                                                     \
    "UR_ADAPTERS_FORCE_LOAD ZE_ENABLE_ALT_DRIVERS ZEL_LIBRARY_PATH"

struct strings settings_plain(void)
{
    return str_split(PLAIN, " ");
}

struct strings settings_all(void)
{
    return str_split(PLAIN " " POWERFUL, " ");
}

bool settings_is_known(const char *name)
{
    struct strings names = settings_all();
    return str_listed(&names, name);
}

bool settings_is_harmless(const char *name, const char *value)
{
    /* Some are parts of a file's name. */
    struct strings names = settings_plain();
    return str_listed(&names, name) && !strpbrk(value, "/\\\r\n") && strlen(value) < 256;
}
