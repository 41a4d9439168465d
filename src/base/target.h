/* The targets: the kinds of system that ocl-setup runs on, and fetches packages for. One row says
 * all that differs between them. Code asks a row for a property, and never for its name. */
#ifndef BASE_TARGET_H
#define BASE_TARGET_H

#include "base/str.h"

enum library_format { LIBRARY_ELF, LIBRARY_PE, LIBRARY_MACH_O };

/* Whose rules find a library that is asked for by name. */
enum library_search { SEARCH_LD_SO, SEARCH_LOAD_LIBRARY, SEARCH_DYLD };

/* Where the ICD loader looks for drivers. */
enum registration { REGISTER_ICD_FILES, REGISTER_REGISTRY };

enum shell_syntax { SYNTAX_SH, SYNTAX_POWERSHELL };

/* A field that holds a list separates its items with `;`. A text is NULL if the target has none. */
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there are five, so group by topic
struct target {
    const char *name;    /* "linux-x64", as in catalogues, locks and reports */
    bool has_packages;   /* so --target offers it */
    const char *instead; /* if no runtime works there: where to go */

    /* The processor */
    const char *architecture;  /* of its programs, as in struct binary */
    bool x86_instruction_sets; /* so a runtime can be told which one to generate code for */
    const char *tool_cache_architecture; /* its folder in a CI runner's tool cache */

    /* Files and paths */
    const char *program_suffix;
    const char *list_separator;        /* between the folders of PATH and the like */
    const char *unfit_root_characters; /* an .icd file or a list of folders cannot hold them */
    bool folds_case;                   /* in the names of libraries and variables */
    bool drive_letters;                /* paths may start with one, and may use backslashes */
    bool unix_permissions;             /* owners and mode bits say who may change a file */
    bool symbolic_links;               /* any user can make them */
    bool xdg_cache;                    /* XDG_CACHE_HOME moves the caches of Python packages */
    const char *cpu_info_file, *os_release_file, *kernel_release_file;
    bool certificate_store; /* TLS trusts the system's store, not a bundle file */

    /* Privilege and shells */
    bool has_sudo;
    const char *privilege_name, *privilege_advice; /* "needs ...", "run it ..." */
    const char *default_shell;                     /* as --shell names it */
    enum shell_syntax advice_syntax;               /* of the commands that messages suggest */
    const char *script_command;                    /* runs a script given as one more word */
    const char *script_start, *script_end; /* around it, so that any failing command ends it */

    /* Libraries */
    enum library_format library_format;
    enum library_search library_search;
    const char *library_variable;       /* adds folders to the search */
    const char *system_library_folders; /* that ld.so searches after its cache */
    const char *prefix_library_folder;  /* where conda and wheels put libraries below a prefix */
    const char *software_folders;       /* for software that no package manager knows */
    const char *glibc_linker;           /* the dynamic linker that every runtime needs */
    const char *cxx_library;
    bool machine_wide_libraries; /* a library can be added for every program, with no variable */
    bool signs_libraries;        /* a patched library does not load until it is signed again */
    const char *sdk_command;     /* prints the SDK that a kernel's linker needs */
    bool msvc_variables;         /* compilers may read INCLUDE and LIB */

    /* OpenCL and the stacks beside it */
    const char *loader;
    const char *loader_package; /* the distribution's */
    bool has_rival_opencl; /* the system has an OpenCL that loads no driver, and wheels use it */
    bool build_kit_has_loader; /* so it can supply a runtime that brings none */
    enum registration registration;
    const char *drivers_variable;   /* gives a program drivers that are not registered */
    bool elevation_hides_variables; /* the loader ignores its variables in an elevated process */
    bool ansi_driver_paths;         /* the loader takes only short paths in ASCII */
    const char *level_zero_loader, *level_zero_alias, *level_zero_adapter;
    const char *sycl_library; /* with `*` for its version */
    const char *dpctl_library;

    /* Python */
    const char *python_command;
    const char *prefix_python; /* the interpreter below an installation's prefix */
    const char *venv_programs; /* the folder of a venv's programs */

    /* Package indexes */
    const char *conda_subdir;
    const char *conda_virtual_packages; /* that stand for this system in a dependency */
    const char *wheel_tags;
    const char *apt_architecture;
};
LIST_TYPE(target_list, const struct target);

struct target_list target_all(void);

/* NULL if no row has that name. */
const struct target *target_find(const char *name);

/* For a name from a stored file: one that this version does not know gives the unknown Linux. */
const struct target *target_or_unknown(const char *name);

/* The names that --target takes. */
struct strings target_names(void);

/* A library's or variable's name in the form in which the target compares it. */
const char *target_fold(const struct target *target, const char *name);

/* A path as the target's users and programs write it. */
const char *target_path(const struct target *target, const char *path);

/* The items of a field that holds a list. */
struct strings target_items(const char *field);

#endif
