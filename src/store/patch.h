/* A copy of a library with the tree's path in it, and with names that keep it apart from the
 * machine's own libraries. It is never held whole in memory. */
#ifndef STORE_PATCH_H
#define STORE_PATCH_H

#include "store/receipt.h"

/* conda leaves this much room in a binary for the prefix. */
enum { PREFIX_ROOM = 255 };

/* Makes a new file. */
bool patch_write(const struct receipt *receipt, const struct derived *derived, const char *source,
                 const char *path, struct err *e);

#endif
