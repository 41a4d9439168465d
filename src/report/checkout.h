/* The files of the user's checkout that may hold a kernel's source. */
#ifndef REPORT_CHECKOUT_H
#define REPORT_CHECKOUT_H

#include "base/str.h"

struct checkout {
    const char *top;
    struct strings own;       /* paths from the top, the shallowest first */
    struct strings generated; /* folders that are not listed yet: builds and environments */
    struct buf index;         /* git's, or empty */
    size_t entries_left, bytes_left;
};

/* The CI job's `workspace` if that is not NULL, else git's top, else the current folder. */
struct checkout checkout_open(const char *workspace);
void checkout_close(struct checkout *checkout);

/* The files in the generated folders. */
struct strings checkout_list_generated(struct checkout *checkout);

/* False for a file that is huge or no text, and once enough has been read. Release `out` anyway. */
bool checkout_read(struct checkout *checkout, const char *path, struct buf *out);

/* False also if git's index is missing, or compresses its paths. */
bool checkout_tracks(const struct checkout *checkout, const char *path);

#endif
