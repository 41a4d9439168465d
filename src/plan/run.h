/* The plan that gives one command one runtime, through its environment alone. */
#ifndef PLAN_RUN_H
#define PLAN_RUN_H

#include "plan/plan.h"

/* How many elevated runs this command is inside of. */
#define RUN_DEPTH_VARIABLE "OCL_SETUP_RUN_DEPTH"

struct run_goal {
    struct tree *runtime;
    struct tree *loader; /* the tree that supplies the loader, or NULL */
    bool check;
    struct tree_list addons;
    bool sets_profile_aside; /* the job has a GPU profile, and this command must not */
    const char *scratch;     /* a folder that lasts as long as the command, or NULL */
};

/* Gives the changes for the command's environment, as for struct proc. */
struct strings plan_run(const struct machine *machine, const struct run_goal *goal,
                        struct plan *plan);

/* Adds an add-on, such as the build kit, to those changes. `runtime` may be NULL. */
void plan_run_addon(const struct machine *machine, struct tree *addon, const struct tree *runtime,
                    struct plan *plan, struct strings *env);

/* Adds what the compiler among these add-ons needs to link with the libraries among them. `scratch`
 * is as for struct run_goal. */
void plan_run_libraries(const struct machine *machine, const struct tree_list *addons,
                        const char *scratch, struct plan *plan, struct strings *env);

/* Lets a command see several runtimes, through a folder below `store`. */
void plan_run_together(const struct machine *machine, const struct tree_list *runtimes,
                       const char *store, struct plan *plan, struct strings *env);

unsigned long plan_run_depth(const struct machine *machine);

#endif
