/* Patching makes a copy of a library that holds the tree's path, and whose names do not clash with
 * the machine's own libraries. The file is streamed, never held whole in memory. */
#ifndef STORE_PATCH_H
#define STORE_PATCH_H

#include "store/receipt.h"

/* conda leaves this much room in a binary for the prefix. */
enum { PREFIX_ROOM = 255 };

/* Writes the patched copy of `source` to `path`, which must not exist. */
bool patch_write(const struct receipt *receipt, const struct derived *derived, const char *source,
                 const char *path, struct err *e);

#endif
