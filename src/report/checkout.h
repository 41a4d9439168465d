/* The files of the user's checkout that may hold a kernel's source. */
#ifndef REPORT_CHECKOUT_H
#define REPORT_CHECKOUT_H

#include "base/str.h"

struct checkout {
    const char *top;
    struct strings own;       /* paths from the top, the shallowest first */
    struct strings generated; /* build folders and environments, whose files are not listed yet */
    struct buf index;         /* the contents of git's index, or empty */
    size_t entries_left, bytes_left;
};

/* Opens `workspace` if that is not NULL, else the git repository's top folder, else the current
 * one. */
struct checkout checkout_open(const char *workspace);
void checkout_close(struct checkout *checkout);

/* The files in the generated folders. */
struct strings checkout_list_generated(struct checkout *checkout);

/* False for a file that is huge or not text, and once the limit on bytes read is reached. Release
 * `out` in either case. */
bool checkout_read(struct checkout *checkout, const char *path, struct buf *out);

/* Whether git tracks the file. Also false if git's index is missing, or compresses its paths. */
bool checkout_tracks(const struct checkout *checkout, const char *path);

#endif
