/* One snapshot of all that a plan depends on: the machine, its wiring, and the roots. It is plain
 * data, so a test can build one by hand. state/read.h fills it in, and state/view.h says what it
 * means. */
#ifndef STATE_STATE_H
#define STATE_STATE_H

#include "base/target.h"
#include "host/drivers.h"
#include "host/job.h"
#include "host/oneapi.h"
#include "store/repairs.h"
#include "store/wiring.h"

/* Its name sorts last, so that a loader which the distribution installs later wins. */
#define LOADER_CONF "/etc/ld.so.conf.d/zz-ocl-setup.conf"
/* Its name sorts first, since the user has asked for this Level Zero loader. */
#define LEVEL_ZERO_CONF "/etc/ld.so.conf.d/00-ocl-setup-level-zero.conf"

/* Folders in a root, besides the trees and the merged folder. */
#define LEVEL_ZERO_FOLDER "level-zero"            /* other names for the Level Zero loader */
#define ENVIRONMENTS_FOLDER "python-environments" /* what `reproduce` and `matrix` built */
#define DEPENDENTS_FOLDER "merged-into" /* a file for each root that merges this one's drivers */
#define BORROWED_FOLDER "borrowed" /* holds the merged folder for a root that we cannot write */

struct installed {
    const char *id;
    struct receipt receipt; /* if `problem` is set, only its root and tree are known */
    struct err problem;     /* why the receipt cannot be read */
    bool is_ours;           /* it has a receipt that we can read, or a tree that we made */
};
LIST_TYPE(installed_list, const struct installed);

struct root {
    const char *path;
    bool searched; /* this command looks in it; false if it is read only for its links to others */
    bool by_default; /* a command with no --root would look in it */
    bool for_jobs;   /* it is a default root for job scope */
    bool exists;
    bool writable; /* without sudo */

    struct wiring wiring;
    const char *recorded; /* wiring_text of the record that is on the disk */
    struct err problem;   /* why that record cannot be read */
    bool torn; /* the record is torn (salvage.h); `install` or `uninstall --all` mends that */

    bool has_merged_folder;
    struct icd_list merged;
    const char *loader_link;         /* the target of its link to a loader of ours, or NULL */
    struct strings level_zero_names; /* in LEVEL_ZERO_FOLDER */
    struct strings level_zero_links; /* the targets of those links */
    const char *link_options;        /* the text of LINK_OPTIONS_FILE, or NULL */
    struct strings leak_files;       /* the names in LEAKS_FOLDER */
    struct strings dependents;       /* the roots that DEPENDENTS_FOLDER names */
    bool has_record;                 /* RECORD_FOLDER holds the record of a job's programs */
    struct strings repair_variables;

    /* Only if the query asks for contents */
    struct installed_list installed;
    struct icd_list replayed; /* the .icd files that `reproduce` wrote */
    bool has_leftovers, has_environments, has_repairs, has_lost_repairs;
    struct change_list repair_reversal; /* what undoing the repairs would do */
};
LIST_TYPE(root_list, const struct root);

/* The drivers that a loader finds with OCL_ICD_VENDORS set to `place`. */
struct vendors {
    const char *place;
    struct icd_list icds;
};
LIST_TYPE(vendors_list, const struct vendors);

struct machine {
    const struct target *target;
    struct strings env;       /* "NAME=value" */
    enum privilege privilege; /* PRIVILEGE_NONE until state_learn_privilege, unless we are root */

    const char *system_root, *system_record, *system_libraries;
    bool system_writable; /* the folder of `system_record` can be written without sudo */
    const char *own_root; /* the first default job root that this user can write, or NULL */
    struct strings job_roots;

    /* The machine's own ICD loader, not counting any that we supply; or NULL. */
    const char *job_loader, *system_loader;
    bool loader_by_variable; /* LD_LIBRARY_PATH picks the loader, so it may not read /etc */
    bool loader_needs_slash; /* OCL_ICD_VENDORS must end in a slash */
    bool has_loader_file, owns_loader_file; /* system_libraries has a loader; it is our copy */
    bool lacks_linker;                      /* PATH has no ld */
    struct strings
        cached_libraries;          /* the loaders that the dynamic linker finds with no variable */
    struct strings sdk_variables;  /* for a runtime that links kernels against an SDK */
    const char *leak_suppressions; /* the text of the user's LeakSanitizer suppressions, or NULL */

    const char *vendors_value;      /* OCL_ICD_VENDORS, resolved; NULL if unset or given by `run` */
    struct strings default_vendors; /* the folders that loaders read without it */
    struct vendors_list vendors; /* the drivers in those, and in each place that a record names */
    struct strings missing_folders; /* folders or registry keys that system wiring would create */
    bool record_has_leftovers;
    bool registry_denied; /* the loader reads only the registry, and we may not write it */

    struct level_zero level_zero; /* the machine's own, ignoring any that we have wired */
    /* The other names of the Level Zero loader that exist beside it. */
    struct strings level_zero_files;
    /* The drivers that the Level Zero loader would find itself. */
    struct strings level_zero_drivers;

    struct strings lacking_in_addons; /* the include, lib and pkgconfig folders that add-ons lack */

    const char *ci;            /* the CI system that hands variables to later steps, or NULL */
    bool single_use;           /* a hosted runner, which no one else logs in to */
    const char *job;           /* this CI job's marker file (plan/holders.h), or NULL */
    struct strings ended_jobs; /* the markers, named in the records, of jobs that are over */
};

struct state {
    struct machine machine;
    const char *named_root; /* --root, or NULL */
    struct root_list roots; /* in the order of precedence */
    struct wiring system;
    struct err system_problem;   /* why that record cannot be read */
    bool system_torn;            /* as `torn` in struct root */
    struct wiring system_traces; /* if torn: the runtimes and libraries that are really wired */
    struct wiring registered;    /* Windows: the drivers that elevated `run`s have registered */
    struct strings busy_trees;   /* trees that a running command was found to have locked */
};

#endif
