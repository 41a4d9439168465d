/* A plan: the locks that a command needs, and its steps in order.
 *
 * Everything in plan/ is a pure function of a request, the catalogue and a state. It reads no file
 * and no variable, so tests call it with data. apply/ carries a plan out. */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "os/lock.h"
#include "plan/tree.h"
#include "state/view.h"
#include "store/store.h"

/* A lock that a plan needs. */
struct claim {
    /* Locks are taken in this order, and within a kind by path. */
    enum claim_kind {
        CLAIM_FOLDER, /* a root, or a folder that the user has named */
        CLAIM_SYSTEM, /* the machine's wiring */
        CLAIM_TREE,   /* never waited for: a tree that a running command has locked is "busy" */
    } kind;
    const char *folder;
    enum lock_mode mode;
    bool create;          /* create the folder if it is missing */
    struct writer writer; /* who creates it */
};
LIST_TYPE(claim_list, const struct claim);

/* A Python interpreter that the machine does not have yet. */
struct interpreter_goal {
    const char *version, *store;
    struct python *python; /* for the result */
};

/* A Python environment for a command. */
struct python_goal {
    const char *folder, *store;
    const char *version;         /* as the user may spell it, or an interpreter */
    struct strings requirements; /* exact wheels, without their dependencies */
    bool offline;
    struct strings with;    /* more arguments for pip; with any, it is always built anew */
    struct strings env;     /* changes to the environment of its installers */
    struct strings missing; /* a result: the requirements for which there was no wheel */
};

enum step_kind {
    STEP_SWEEP,         /* clear what killed commands left in `store` */
    STEP_END_DEAD_RUNS, /* unregister the drivers of elevated runs that were killed */
    STEP_MARK_JOB,      /* write the file `path`, which says that this CI job is running */
    STEP_UNPACK,        /* download `tree` into `store` */
    STEP_DERIVE,        /* make the files of `tree` that depend on its path */
    STEP_ADOPT,         /* write `tree`, which stands for a driver that someone else installed */
    STEP_TRY,           /* check `trees` before they are wired, with `wiring` in a scratch root */
    STEP_WIRE,          /* make `changes` */
    STEP_REPAIR,        /* make `repairs`, and record them in `store` */
    STEP_CHECK,         /* check `trees` with `variables` */
    STEP_EXPORT,        /* give `variables` to later CI steps */
    STEP_UNDO_REPAIRS,  /* undo all that `store` records; `changes` foresees the effect */
    STEP_REMOVE_TREE,   /* remove the tree whose id is `path` from `store` */
    STEP_LEASE,         /* lease `tree`: lock it against removal while we or our command run */
    STEP_REGISTER,      /* put `wiring` in the registry until the command ends */
    STEP_DOWNLOAD,      /* save the packages of `tree` in the folder `path` */
    STEP_SAVE,          /* write `text` to the file `path` */
    STEP_GET_PYTHON,    /* install `interpreter`, unless another command has done so by now */
    STEP_BUILD_PYTHON,  /* build `python` */
    STEP_DROP_ENTRIES,  /* remove `folders`, which are damaged entries of a kernel cache */
    STEP_OPEN_KERNELS,  /* make the kernel cache `path` ready, if that can be done */
};

struct step {
    enum step_kind kind;
    struct store store; /* the root that it changes, and who writes there */
    bool system;        /* it is part of machine-wide wiring */
    bool may_sudo;      /* for repairs, whose files may be outside the root */
    const char *path, *text;
    struct tree *tree;
    struct tree_list trees;
    struct wiring wiring;
    struct change_list changes;
    struct repair_list repairs;
    struct strings variables; /* "NAME=value" */
    struct strings folders;
    struct interpreter_goal *interpreter;
    struct python_goal *python;
};
LIST_TYPE(step_list, const struct step);

struct plan {
    struct claim_list claims;
    struct step_list steps;
    struct tree_list needs;  /* trees that must still be installed, or the plan is out of date */
    bool all_or_nothing;     /* after a failure, its wiring and repairs are undone */
    struct strings warnings; /* shown to the user when the plan is applied */
    struct err refusal;      /* why it cannot be applied, though a dry run may show it */
};

struct step *plan_step(struct plan *plan, enum step_kind kind);
void plan_claim(struct plan *plan, struct claim claim);

/* The store for a root. It writes through sudo only if the root needs that and the job has it. */
struct store plan_store(const struct machine *machine, const struct root *root);
bool plan_can_write(const struct machine *machine, const struct root *root);

/* The changes of all the steps of one kind. */
struct change_list steps_changes(const struct step_list *steps, enum step_kind kind);

#endif
