/* The instruction set that runtimes generate code for, and the variables that choose it. */
#ifndef HOST_CPU_TARGET_H
#define HOST_CPU_TARGET_H

#include "base/str.h"

struct cpu_target {
    const char *name, *feature;
    const char *intel, *pocl_cpu, *pocl_library; /* each runtime's word for it */
};
LIST_TYPE(cpu_target_list, const struct cpu_target);

/* The best that a CPU with these features has; NULL if it is no x86. Higher targets come first in
 * memory, so pointers compare. */
const struct cpu_target *cpu_target_of(const struct strings *features);

/* All that such a CPU has, best first; every one if the features are not known. */
struct cpu_target_list cpu_targets_within(const struct strings *features);

/* "NAME=value" for each variable that gives a runtime this target; with NULL, every runtime. */
struct strings cpu_target_variables(const struct cpu_target *target, const char *runtime);

#endif
