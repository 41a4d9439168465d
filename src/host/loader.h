/* How an ICD loader finds drivers. Builds of one loader differ, so this is read from the file
 * itself: from the variables and the folder that it names. */
#ifndef HOST_LOADER_H
#define HOST_LOADER_H

#include "host/linker.h"

struct loader {
    const char *path;
    bool finds_drivers; /* false for a vendor's own library under a loader's name */
    bool khronos;       /* else ocl-icd */
    bool knows_vendors, knows_filenames; /* OCL_ICD_VENDORS and OCL_ICD_FILENAMES */
    bool needs_slash;                    /* at the end of OCL_ICD_VENDORS */
    bool elevated;                       /* Windows: it ignores variables in this process */
    const char *own_folder;
    const char *chosen_by; /* the variable that replaces its own folder, or NULL */
    const char *place;     /* a folder; under ocl-icd also an .icd file or a library; or NULL */
    bool recursive;
    const char *extra_folder; /* pyopencl's, or NULL */
};

/* `env` holds changes to our environment. */
struct loader loader_describe(const struct module *module, const struct strings *env);

#endif
