/* A model of the dynamic linker: which files a process would load, and what it would miss. It only
 * reads files, so it explains what a failed dlopen or LoadLibrary does not. */
#ifndef HOST_LINKER_H
#define HOST_LINKER_H

#include "binfmt/binary.h"

struct module {
    const char *name, *path, *real;
    const struct module *needed_by; /* NULL for the program */
    const char *found_by;           /* such as "LD_LIBRARY_PATH" */
    bool opened;                    /* at run time, not as an import */
    struct binary binary;
};
LIST_TYPE(module_list, const struct module);

struct link_fault {
    enum { LINK_MISSING, LINK_FOREIGN, LINK_DAMAGED, LINK_VERSION } kind;
    const char *name;            /* the library; for LINK_VERSION, the version or function */
    const struct module *needer; /* may be NULL */
    const char *file;            /* that is foreign or damaged, or lacks the version */
    const char *detail;          /* its architecture, or the newest version that it has */
    struct strings searched;     /* folders */
    bool cut_short;              /* how the file is damaged */
};
LIST_TYPE(link_fault_list, const struct link_fault);

struct process {
    struct strings env;         /* changes to our environment, as for struct proc */
    const char *home;           /* Windows: the program's folder */
    struct module_list modules; /* in the order of loading */
    struct link_fault_list faults;
};

/* A copy that can load more, with no faults yet. */
struct process linker_fork(const struct process *process);

/* Loads a library and all that it needs, as `by` would at run time. With `by` NULL it is the
 * program, or a library of some program that has no search path of its own. NULL on failure. */
const struct module *linker_open(struct process *process, const char *name,
                                 const struct module *by);

const struct module *linker_loaded(const struct process *process, const char *name);

/* The paths of the modules, each after those that it needs. */
struct strings linker_order(const struct process *process);

/* The folders of a module's old-style RPATH, which are also searched for its dependencies'
 * libraries. */
struct strings linker_inherited_folders(const struct module *module);

/* "a.so -> b.so -> c.so", from the library that was opened down to `module`. */
const char *linker_chain(const struct module *module);

#endif
