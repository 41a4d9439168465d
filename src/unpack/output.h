/* What unpack.c and wheel.c share: writing one file, and listing what was written. */
#ifndef UNPACK_OUTPUT_H
#define UNPACK_OUTPUT_H

#include "os/pump.h"
#include "unpack/unpack.h"

/* Writes the bytes from `fill` to the file. On entry `file->size` is an estimate or 0; it is set to
 * the real size. `file->sha256` is set if it was NULL. A zip has no modes, so an ELF file always
 * becomes executable. */
bool output_write(const struct unpacker *unpacker, struct tree_file *file, bool executable,
                  pump_fill *fill, void *context, struct err *e);

void output_list(struct unpacker *unpacker, const struct tree_file_list *files);

#endif
