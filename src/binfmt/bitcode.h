#ifndef BINFMT_BITCODE_H
#define BINFMT_BITCODE_H

#include <stdbool.h>
#include <stddef.h>

/* Whether a file of LLVM bitcode is whole, as far as its own headers can tell. */
bool bitcode_is_whole(const unsigned char *data, size_t size);

#endif
