#include "host/cpu_target.h"

static const struct cpu_target TARGETS[] = {
    {"AVX-512", "avx512f", "skx", "skylake-avx512", "avx512"},
    {"AVX2", "avx2", "core-avx2", "haswell", "avx2"},
    {"AVX", "avx", "corei7-avx", "sandybridge", "avx"},
    {"SSE4.2", "sse4_2", "corei7", "penryn", "sse41"},
};

const struct cpu_target *cpu_target_of(const struct strings *features)
{
    for (size_t i = 0; i < COUNT(TARGETS); i++)
        if (str_listed(features, TARGETS[i].feature))
            return &TARGETS[i];
    return NULL;
}

struct cpu_target_list cpu_targets_within(const struct strings *features)
{
    struct cpu_target_list targets = {0};
    for (size_t i = 0; i < COUNT(TARGETS); i++)
        if (!features->count || str_listed(features, TARGETS[i].feature))
            list_add(&targets, &TARGETS[i]);
    return targets;
}

struct strings cpu_target_variables(const struct cpu_target *target, const char *runtime)
{
    struct strings variables = {0};
    if (!runtime || str_equal(runtime, "intel"))
        list_add(&variables, str_format("CL_CONFIG_CPU_TARGET_ARCH=%s", target->intel));
    if (!runtime || str_equal(runtime, "pocl")) {
        list_add(&variables, str_format("POCL_LLVM_CPU_NAME=%s", target->pocl_cpu));
        list_add(&variables, str_format("POCL_KERNELLIB_NAME=%s", target->pocl_library));
    }
    return variables;
}
