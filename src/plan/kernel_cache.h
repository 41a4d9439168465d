/* Pointing runtimes, SYCL and pyopencl at a slot of --kernel-cache. */
#ifndef PLAN_KERNEL_CACHE_H
#define PLAN_KERNEL_CACHE_H

#include "plan/plan.h"

/* The default for --kernel-cache. Later steps get it, and so does the command of `run`. */
#define KERNEL_CACHE_VARIABLE "OCL_SETUP_KERNEL_CACHE"

struct cache_goal {
    const char *folder; /* the user's, made absolute */
    uint64_t limit;
    const char *cpu;       /* a short name for its instruction set */
    const char *cpu_facts; /* all that tells it from another */
};

/* Adds the step that makes the slot for those runtimes ready, and gives the variables for it. */
struct strings plan_kernel_cache(const struct machine *machine, const struct cache_goal *goal,
                                 const struct tree_list *runtimes, struct plan *plan);

#endif
