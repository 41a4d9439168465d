/* A model of the dynamic linker: which files a process would load, and what it would miss. It only
 * reads files, and can explain a failure that dlopen or LoadLibrary would not. */
#ifndef HOST_LINKER_H
#define HOST_LINKER_H

#include "binfmt/binary.h"

struct module {
    const char *name, *path, *real;
    const struct module *needed_by; /* NULL for the program */
    const char *found_by;           /* such as "LD_LIBRARY_PATH" */
    bool opened;                    /* loaded at run time, not as an import */
    struct binary binary;
};
LIST_TYPE(module_list, const struct module);

struct link_fault {
    enum { LINK_MISSING, LINK_FOREIGN, LINK_DAMAGED, LINK_VERSION } kind;
    const char *name;            /* the library; for LINK_VERSION, the version or function */
    const struct module *needer; /* may be NULL */
    /* The file that is for another architecture, is damaged or lacks the version. */
    const char *file;
    const char *detail;      /* its architecture, or the newest version that it has */
    struct strings searched; /* folders */
    bool cut_short;          /* the damaged file is truncated */
};
LIST_TYPE(link_fault_list, const struct link_fault);

struct process {
    struct strings env;         /* changes to our environment, as for struct proc */
    const char *home;           /* Windows: the program's folder */
    struct module_list modules; /* in the order of loading */
    struct link_fault_list faults;
};

/* A copy of `process` with no faults, into which more libraries can be loaded. */
struct process linker_fork(const struct process *process);

/* Loads a library and all that it needs, as the module `by` would at run time. With `by` NULL,
 * `name` is the program itself, or a library that a program with no run path opens. Returns NULL on
 * failure. */
const struct module *linker_open(struct process *process, const char *name,
                                 const struct module *by);

const struct module *linker_loaded(const struct process *process, const char *name);

/* The paths of the modules, each after those that it needs. */
struct strings linker_order(const struct process *process);

/* The folders of a module's old-style RPATH, which are also searched for the libraries that its
 * dependencies need. */
struct strings linker_inherited_folders(const struct module *module);

/* "a.so -> b.so -> c.so", from the library that was opened down to `module`. */
const char *linker_chain(const struct module *module);

#endif
