/* Generates a tree's derived files (struct derived), which may depend on the tree's path. */
#ifndef STORE_DERIVE_H
#define STORE_DERIVE_H

#include "os/writer.h"
#include "store/receipt.h"

/* Writes the derived files into `folder`, for a tree that will be at `receipt->tree`. They are made
 * from unmodified originals, so running this again repairs a tree that was moved or restored
 * elsewhere. */
bool derive_files(struct writer writer, const struct receipt *receipt, const char *folder,
                  struct err *e);

/* Whether the tree's wrapper library came from an earlier ocl-setup, and lacks a fix. */
bool derive_is_outdated(const struct receipt *receipt);

/* Whether the derived files all exist, are not outdated, and were made for the tree's present
 * path. */
bool derive_is_current(const struct receipt *receipt);

#endif
