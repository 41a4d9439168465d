/* The instruction set that runtimes generate code for, and the variables that choose it. */
#ifndef HOST_CPU_TARGET_H
#define HOST_CPU_TARGET_H

#include "catalog/catalog.h"

struct cpu_target {
    const char *name;    /* as in the trait cpu_targets */
    const char *feature; /* as Linux names it */
};
LIST_TYPE(cpu_target_list, const struct cpu_target);

/* The best instruction set of a CPU with these features; NULL if it is not x86. A better one has a
 * lower address, so the pointers can be compared. */
const struct cpu_target *cpu_target_of(const struct strings *features);

/* Every instruction set that such a CPU has, best first. If its features are not known, all of
 * them. */
struct cpu_target_list cpu_targets_within(const struct strings *features);

/* "NAME=value" for each variable that gives a runtime this target. */
struct strings cpu_target_variables(const struct cpu_target *target, const struct runtime *runtime);
/* The same for all known runtimes together. */
struct strings cpu_target_all_variables(const struct cpu_target *target,
                                        const struct catalog *catalog);

/* The names of the variables that choose a target for any known runtime. */
struct strings cpu_target_variable_names(const struct catalog *catalog);

#endif
