/* How an ICD loader finds drivers. Builds of one loader differ, so we search the loader's file for
 * the names of variables and of its folder. */
#ifndef HOST_LOADER_H
#define HOST_LOADER_H

#include "host/linker.h"

struct loader {
    const char *path;
    bool finds_drivers; /* false for a vendor's own library under a loader's name */
    bool khronos;       /* else ocl-icd */
    bool knows_vendors, knows_filenames; /* OCL_ICD_VENDORS and OCL_ICD_FILENAMES */
    bool needs_slash;                    /* OCL_ICD_VENDORS must end in a slash */
    bool elevated;                       /* Windows: it ignores variables in this process */
    const char *own_folder;
    const char *chosen_by; /* the variable that replaces its own folder, or NULL */
    /* Where it looks: a folder, or for ocl-icd an .icd file or library; or NULL. */
    const char *place;
    bool recursive;
    const char *extra_folder; /* pyopencl's, or NULL */
};

/* `env` holds changes to our environment. */
struct loader loader_describe(const struct module *module, const struct strings *env);

#endif
