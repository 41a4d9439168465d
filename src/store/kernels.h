/* The folder of --kernel-cache (docs/kernel-cache.md). It has a slot for each pair of a runtime's
 * build and a CPU, and in each slot a folder for each program that caches. */
#ifndef STORE_KERNELS_H
#define STORE_KERNELS_H

#include "base/err.h"

#include <stdint.h>

/* We change nothing in the user's folder but this one. */
#define KERNELS_FOLDER "ocl-setup-kernels"

struct tidying {
    uint64_t limit;   /* of bytes; 0 to remove only what is damaged */
    const char *slot; /* the one in use, whose entries go last; or NULL */

    size_t damaged, evicted; /* entries */
    uint64_t size;           /* of what is left */
};

/* `folder` is a KERNELS_FOLDER. It fails if an entry that is damaged cannot be removed. */
bool kernels_tidy(const char *folder, struct tidying *tidying, struct err *e);

#endif
