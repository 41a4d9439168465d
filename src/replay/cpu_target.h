/* The instruction set that runtimes generate code for, and the variables that lower it. */
#ifndef REPLAY_CPU_TARGET_H
#define REPLAY_CPU_TARGET_H

#include "base/str.h"

struct cpu_target {
    const char *name, *feature;
    const char *intel, *pocl_cpu, *pocl_library; /* each runtime's word for it */
};

/* The best that a CPU with these features has; NULL if it is no x86. Higher targets come first in
 * memory, so pointers compare. */
const struct cpu_target *cpu_target_of(const struct list *features);

#endif
