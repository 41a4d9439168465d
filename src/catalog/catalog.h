/* The catalogue: from a request such as `intel@2025` to pinned packages. */
#ifndef CATALOG_CATALOG_H
#define CATALOG_CATALOG_H

#include "catalog/release.h"

#define BUILD_KIT "build-kit"
#define LEVEL_ZERO "level-zero"
#define LEVEL_ZERO_DEVICE "level-zero-device"
#define SYCL "sycl"

LIST_TYPE(recipe_list, const struct recipe);

/* Where a runtime keeps the kernels that it has compiled. */
struct kernel_cache {
    const char *variable;   /* names the cache's folder; if NULL, the check turns the cache off */
    struct strings places;  /* default folders, best first: "$NAME/below", or a fixed path */
    struct strings off;     /* "NAME=value": these turn the cache off */
    const char *entry_file; /* each entry is a folder that holds a file of this name; or NULL */

    /* For --kernel-cache. A pattern is a variable's name, or its start and `*`. */
    struct strings keyed_by;    /* variables that can change its code, besides its settings */
    struct strings bypassed_by; /* variables that make a build read or write other files */
    const char *settings_file;  /* a file of settings beside its driver; or NULL */
};

/* What makes a runtime generate code for one instruction set. */
struct cpu_setting {
    const char *name;         /* of a struct cpu_target */
    struct strings variables; /* "NAME=value" */
};
LIST_TYPE(cpu_setting_list, const struct cpu_setting);

/* The layout of the archives that --url takes. On Windows a driver's libraries must be beside it,
 * so there the archives are unpacked into one flat folder. */
struct archive_layout {
    const char *description; /* for messages */
    const char *flat_library;
    struct member_list flat_members;
};

/* The linker that a runtime's tree has for linking kernels. The runtime looks for it at a
 * compiled-in path, and then on PATH. */
struct kernel_linker {
    const char *folder;     /* within the tree; NULL if it has none */
    struct strings lost_on; /* patterns for targets where the compiled-in path may be wrong */
    const char *moved_by;   /* a variable that overrides the compiled-in path, or NULL */
};

/* A runtime that reports the faults in the user's kernels. */
struct simulator {
    const char *log_variable;    /* names the file for its reports */
    const char *counts_variable; /* makes it print how many instructions it ran */
    struct strings checks;       /* "NAME=value": turn checks on, unless the user has set them */
    struct strings overrides;    /* "NAME=value": what keeps it from dropping reports */
    struct strings replay;       /* "NAME=value": used instead of `overrides` for a replay */
    struct strings reports;      /* "KIND:words of a report's heading" */
};

/* A partner of an add-on: a runtime that can run the programs which that add-on builds. */
struct partner {
    const char *runtime;
    struct strings versions; /* the tested versions or their prefixes, best first */
    bool offload;            /* it runs OpenMP's target regions too */
};
LIST_TYPE(partner_list, const struct partner);

/* An add-on that is a library for the programs that a compiler builds. */
struct compiler_library {
    const char *root_variable;  /* is set to its tree; NULL if the add-on is no such library */
    const char *link_folder;    /* within its tree, for -l; NULL if it has only headers */
    struct strings check_flags; /* for the compiler */
    const cJSON *checks; /* a file of its tree -> the source of a program that tests that file */
};

/* A runtime, or an add-on: something that is installed in the same way but is no driver. Traits are
 * the fields that say how it behaves; docs/dev/catalog.md describes them. A trait that it lacks is
 * NULL, false or empty. */
struct runtime {
    const char *name, *title, *licence;
    bool addon;
    bool locked; /* a lock file has replaced its releases, so only those packages will do */
    bool is_locked_aside;         /* locked only as --sanitize's simulator, so `auto` skips it */
    struct release_list releases; /* newest first */
    struct recipe_list recipes;
    const struct runtime *unlocked; /* if `locked`: the catalogue's own entry */
    const cJSON *known_bad;         /* version -> reason */

    /* Traits: installing it */
    const cJSON *auto_rank;       /* target pattern -> its place in the order of `auto`, from 1 */
    const char *companion;        /* an add-on that is installed with it, if a source has one */
    struct strings requires;      /* "NAME@VERSION": add-ons that it cannot work without */
    const char *unfit_characters; /* it does not work below a path with one of these */
    const char *archive_library;  /* how to recognise its driver in an archive */
    struct archive_layout archive;
    const char *elsewhere; /* the advice on a target for which it has no release */

    /* Traits: an add-on that compiles */
    const char *c_compiler, *cxx_compiler; /* within its tree, in a folder that joins PATH */
    struct partner_list partners;
    struct strings options_variables; /* each gives one of its compilers a file of options */
    const char *offload_variable;     /* the variable that gives OpenMP its driver */
    /* "NAME=value": if no partner takes offload, these keep OpenMP from using the host instead. */
    struct strings without_offload;

    struct compiler_library for_compiler;

    /* Traits: an add-on that has our Level Zero driver */
    struct strings real_drivers; /* the GPU drivers that Level Zero's loader would find itself */
    struct strings sanitize_variables; /* "NAME=value": what --sanitize needs with this driver */

    /* Traits: recognising it */
    const char *platform;   /* the name of its OpenCL platform */
    struct strings drivers; /* patterns for its driver's name, in someone else's install */
    /* A substring of the name of its driver, or of one of its libraries. */
    const char *library_mark;
    const char *package; /* the name of its pip or conda package */
    /* A regular expression for its platform's version, and no other's. */
    const char *platform_version;
    const char *pip_package;        /* the package that we suggest for `pip install` */
    struct strings python_packages; /* patterns for packages that hold it; `diff` ranks them high */
    const cJSON *install_folders;   /* target pattern -> where its own installer puts it */

    /* Traits: its environment */
    struct strings variables; /* "NAME=value": what it needs to show its device */
    /* "NAME=value": not needed to show its device, but some programs need them. */
    struct strings advised_variables;
    bool needs_sdk;                 /* it links kernels against the SDK of a target that has one */
    struct strings settings;        /* variables that only tune or select */
    struct strings unsafe_settings; /* variables that name files or can load code */
    const char *variable_prefix;    /* Python's start-up code may set variables with this prefix */
    struct simulator simulator;
    const char *cores_variable; /* limits its threads, if it ignores the affinity mask */
    const cJSON *leaks;         /* version pattern -> its own leaks, as LeakSanitizer names them */
    const cJSON *hints;         /* the exit status of a command -> its likely cause */
    struct kernel_linker linker;
    struct kernel_cache kernel_cache;
    struct cpu_setting_list cpu_targets;
};
LIST_TYPE(runtime_list, const struct runtime);

static inline bool is_library(const struct runtime *runtime)
{
    return runtime && runtime->for_compiler.root_variable;
}

/* True for an add-on that `run` accepts in addition to a runtime. */
static inline bool needs_runtime(const struct runtime *runtime)
{
    return is_library(runtime) || (runtime && runtime->partners.count);
}

/* How to make a release of a version that the catalogue lacks. */
struct recipe {
    struct lookup lookup;   /* has a version only if the recipe is for that version alone */
    struct strings targets; /* patterns */
    struct strings reuse;   /* names of packages to take from the newest listed release */
    struct member_list rules;
    struct strings corrections;
    const cJSON *json; /* its library, licence_path and derived override that release's */
};

struct catalog {
    struct runtime_list runtimes, addons;
    /* Every driver that a machine may have. Use this list only to read traits. It holds `runtimes`,
     * then the built-in runtimes if --catalog replaced them, then drivers that we never install. If
     * a name comes twice, the first entry counts. */
    struct runtime_list known;
};

struct request {
    const struct runtime *runtime; /* NULL for `auto` */
    const char *version;           /* NULL for the newest */
    struct strings parts;          /* empty for all */
    const char *brought_by;        /* if the user did not name it: the add-on that requires it */
};
LIST_TYPE(request_list, const struct request);

/* The catalogue that is compiled in. */
const char *catalog_builtin(void);
/* A catalogue that lists no add-ons gets the built-in ones, and a runtime that lacks a trait
 * inherits it from the built-in runtime of the same name. */
bool catalog_parse(const char *text, struct catalog *out, struct err *e);
/* The runtime or add-on of that name, or NULL. */
const struct runtime *catalog_runtime(const struct catalog *catalog, const char *name);

/* Reads RUNTIME[-PART][@VERSION], in any case. `none` is the build kit. */
bool catalog_request(const struct catalog *catalog, const char *word, struct request *out,
                     struct err *e);

/* The runtimes that `auto` tries on a target, in order. */
struct runtime_list catalog_auto(const struct catalog *catalog, const struct target *target);

/* The runtime on which --sanitize replays launches, or NULL if the target has none. */
const struct runtime *catalog_simulator(const struct catalog *catalog, const struct target *target);

/* Where the known runtimes' own installers put them on a target. */
struct strings catalog_install_folders(const struct catalog *catalog, const struct target *target);

/* The known runtime that a library of this name belongs to, or NULL. */
const struct runtime *catalog_recognise(const struct catalog *catalog, const char *library);

/* The listed releases that fit a request, best first. */
struct release_list catalog_candidates(const struct request *request, const struct target *target);
const char *catalog_versions(const struct runtime *runtime, const struct target *target);

/* LeakSanitizer's suppression patterns for the leaks in that version of a runtime. */
struct strings catalog_leaks(const struct runtime *runtime, const char *version);

/* What to tell a user whose command ended with this status on a runtime, or NULL. A signal counts
 * as 128 plus its number. */
const char *catalog_hint(const struct runtime *runtime, int status);

/* Why a version must not be used, or NULL. */
const char *catalog_known_bad(const struct runtime *runtime, const char *version);

/* The known ways in which a tree of this release computes wrongly, or NULL. They are the
 * corrections that the catalogue lists for this version, and that `release` lacks. */
const char *catalog_faults(const struct runtime *runtime, const struct release *release);

/* Makes a release of a version that the catalogue lacks, from a recipe and the packages that an
 * index gave for `lookup`. */
bool catalog_untested(const struct runtime *runtime, const struct recipe *recipe,
                      const struct lookup *lookup, const struct package_list *packages,
                      struct release *out, struct err *e);

/* The release for archives given by --url, which are unpacked whole, side by side. */
bool catalog_archives(const struct request *request, const struct package_list *packages,
                      const struct target *target, struct release *out, struct err *e);

#endif
