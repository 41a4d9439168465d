/* The files of a tree that depend on where it stands. */
#ifndef STORE_DERIVE_H
#define STORE_DERIVE_H

#include "os/writer.h"
#include "store/receipt.h"

/* Writes them into `folder`, for a tree that will stand at `receipt->tree`. They come from
 * untouched files, so running this again mends a tree that was moved or restored elsewhere. */
bool derive_files(struct writer writer, const struct receipt *receipt, const char *folder,
                  struct err *e);

/* Whether an earlier ocl-setup wrote code of its own among them, which lacks a fix. */
bool derive_is_outdated(const struct receipt *receipt);

/* Whether they are all there, are not outdated, and were made for where the tree stands now. */
bool derive_is_current(const struct receipt *receipt);

#endif
