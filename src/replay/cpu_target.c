#include "replay/cpu_target.h"

const struct cpu_target *cpu_target_of(const struct list *features)
{
    static const struct cpu_target TARGETS[] = {
        {"AVX-512", "avx512f", "skx", "skylake-avx512", "avx512"},
        {"AVX2", "avx2", "core-avx2", "haswell", "avx2"},
        {"AVX", "avx", "corei7-avx", "sandybridge", "avx"},
        {"SSE4.2", "sse4_2", "corei7", "penryn", "sse41"},
    };
    for (size_t i = 0; i < COUNT(TARGETS); i++)
        if (str_listed(features, TARGETS[i].feature))
            return &TARGETS[i];
    return NULL;
}
