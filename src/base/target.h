/* The targets: the kinds of system that ocl-setup runs on, and fetches packages for. Each has a row
 * in target.c with all that differs between systems. Code tests a property of the row, never the
 * target's name. */
#ifndef BASE_TARGET_H
#define BASE_TARGET_H

#include "base/str.h"

enum library_format { LIBRARY_ELF, LIBRARY_PE, LIBRARY_MACH_O };

/* The rules by which the system finds a library from its name. */
enum library_search { SEARCH_LD_SO, SEARCH_LOAD_LIBRARY, SEARCH_DYLD };

/* Where the ICD loader looks for drivers. */
enum registration { REGISTER_ICD_FILES, REGISTER_REGISTRY };

enum shell_syntax { SYNTAX_SH, SYNTAX_POWERSHELL };

/* A field that holds a list separates its items with `;`. A text is NULL if the target has none. */
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there are five, so group by topic
struct target {
    const char *name;    /* "linux-x64", as in catalogues, locks and reports */
    bool has_packages;   /* the catalogue has packages for it, so --target accepts it */
    const char *instead; /* if no runtime works on it: which system to use instead */

    /* The processor */
    const char *architecture;            /* of its programs, as in struct binary */
    bool x86_instruction_sets;           /* a runtime can be told which instruction set to use */
    const char *tool_cache_architecture; /* its folder in a CI runner's tool cache */

    /* Files and paths */
    const char *program_suffix;
    const char *list_separator;        /* between the folders of PATH and the like */
    const char *unfit_root_characters; /* these would break an .icd file or a list of folders */
    bool folds_case;                   /* names of libraries and variables ignore case */
    bool drive_letters;                /* paths may start with one, and may use backslashes */
    bool unix_permissions;             /* owners and mode bits say who may change a file */
    bool symbolic_links;               /* any user can create symbolic links */
    bool xdg_cache;                    /* XDG_CACHE_HOME moves the caches of Python packages */
    const char *cpu_info_file, *os_release_file, *kernel_release_file;
    bool certificate_store; /* TLS trusts the system's store, not a bundle file */

    /* Privilege and shells */
    bool has_sudo;
    const char *privilege_name, *privilege_advice; /* complete "needs ..." and "run it ..." */
    const char *default_shell;                     /* as --shell names it */
    enum shell_syntax advice_syntax;               /* of the commands that messages suggest */
    const char *script_command;                    /* runs the script that is its next argument */
    const char *script_start, *script_end; /* wrap that script, so that a failing command ends it */

    /* Libraries */
    enum library_format library_format;
    enum library_search library_search;
    const char *library_variable;       /* the variable that adds folders to the search */
    const char *system_library_folders; /* ld.so searches these after its cache */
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
    const char *loader_package; /* the distribution's package that has the loader */
    bool has_rival_opencl;      /* wheels use the system's own OpenCL, which loads no ICD */
    bool build_kit_has_loader;  /* so the kit can serve a runtime that has no loader */
    enum registration registration;
    const char *drivers_variable;   /* the variable that adds drivers without registering them */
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
    const char *conda_virtual_packages; /* they stand for this system in a dependency */
    const char *wheel_tags;
    const char *apt_architecture;
};
LIST_TYPE(target_list, const struct target);

struct target_list target_all(void);

/* NULL if no row has that name. */
const struct target *target_find(const char *name);

/* For a name from a stored file. A name that this version does not know gives "linux-other". */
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
