/* What unpack.c and wheel.c share: writing one file, and listing what was written. */
#ifndef UNPACK_OUTPUT_H
#define UNPACK_OUTPUT_H

#include "os/pump.h"
#include "unpack/unpack.h"

/* Writes what `fill` gives, and sets the file's size, and its digest if it has none. The size that
 * it has before is a guess, or 0. A zip has no modes, so ELF files become executable too. */
bool output_write(const struct unpacker *unpacker, struct tree_file *file, bool executable,
                  pump_fill *fill, void *context, struct err *e);

void output_list(struct unpacker *unpacker, const struct tree_file_list *files);

#endif
