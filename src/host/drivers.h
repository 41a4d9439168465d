/* The ICD files that loaders read. */
#ifndef HOST_DRIVERS_H
#define HOST_DRIVERS_H

#include "base/str.h"

#define SYSTEM_VENDORS "/etc/OpenCL/vendors"
#define PREFIX_VENDORS "etc/OpenCL/vendors" /* below a conda environment */
#define VENDORS_KEY "HKLM\\SOFTWARE\\Khronos\\OpenCL\\Vendors"

struct icd {
    const char *path;    /* the .icd file; NULL if a variable names the library itself */
    const char *library; /* its first line, byte for byte */
    const char *real;    /* the file that `library` resolves to, as far as we can tell */
    bool exists;         /* whether `real` exists */
};
LIST_TYPE(icd_list, const struct icd);

/* The drivers that a value of OCL_ICD_VENDORS gives. `place` may be a folder, an .icd file or a
 * library. */
struct icd_list host_read_vendors(const char *place);

/* The folders that loaders read with that variable unset: the system's, and conda's own. */
struct strings host_default_vendors(void);

/* Old Khronos loaders, such as CUDA's, join OCL_ICD_VENDORS and a file's name with no slash. */
bool host_loader_needs_slash(const char *loader);
/* `folder` as a value for OCL_ICD_VENDORS: with a final slash if this machine has such a loader. */
const char *host_vendors_value(const char *folder);

#endif
