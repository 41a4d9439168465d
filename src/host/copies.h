/* A wheel cannot hold links, so libx.so and libx.so.1 arrive as two files, which the dynamic linker
 * loads as two separate libraries. */
#ifndef HOST_COPIES_H
#define HOST_COPIES_H

#include "base/str.h"

struct copy {
    const char *path;
    const char *original; /* the name of the identical file beside it that should stay */
};
LIST_TYPE(copy_list, const struct copy);

/* Among the libraries in `folder` whose names match a str_glob pattern. */
struct copy_list host_find_copies(const char *folder, const char *pattern);

#endif
