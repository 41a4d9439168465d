/* The instruction set that runtimes generate code for, and the variables that choose it. */
#ifndef HOST_CPU_TARGET_H
#define HOST_CPU_TARGET_H

#include "catalog/catalog.h"

struct cpu_target {
    const char *name;    /* as in the trait cpu_targets */
    const char *feature; /* as Linux names it */
};
LIST_TYPE(cpu_target_list, const struct cpu_target);

/* The best that a CPU with these features has; NULL if it is no x86. Higher targets come first in
 * memory, so pointers compare. */
const struct cpu_target *cpu_target_of(const struct strings *features);

/* All that such a CPU has, best first; every one if the features are not known. */
struct cpu_target_list cpu_targets_within(const struct strings *features);

/* "NAME=value" for each variable that gives a runtime this target. */
struct strings cpu_target_variables(const struct cpu_target *target, const struct runtime *runtime);
/* The same for every known runtime. */
struct strings cpu_target_all_variables(const struct cpu_target *target,
                                        const struct catalog *catalog);

/* The names of the variables that choose a target for any known runtime. */
struct strings cpu_target_variable_names(const struct catalog *catalog);

#endif
