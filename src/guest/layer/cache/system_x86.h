/* Describes an x86 CPU by CPUID, which is what compilers go by. Under an emulator, CPUID can report
 * fewer features than the operating system does. */
#ifndef GUEST_LAYER_CACHE_SYSTEM_X86_H
#define GUEST_LAYER_CACHE_SYSTEM_X86_H

#include "guest/layer/text.h"

#include <cpuid.h>

static inline void add_cpuid(struct text *out)
{
    static const unsigned LEAVES[][2] = {{0, 0}, {1, 0}, {7, 0}, {7, 1}, {13, 0}, {0x80000001, 0}};
    for (size_t i = 0; i < COUNT(LEAVES); i++) {
        unsigned a = 0, b = 0, c = 0, d = 0;
        __get_cpuid_count(LEAVES[i][0], LEAVES[i][1], &a, &b, &c, &d);
        /* Leave out EBX of leaf 1, which has the number of the current core. */
        text_add(out, "%x %x %x %x\n", a, LEAVES[i][0] == 1 ? 0 : b, c, d);
    }
}

#endif
