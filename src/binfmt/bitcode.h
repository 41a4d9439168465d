#ifndef BINFMT_BITCODE_H
#define BINFMT_BITCODE_H

#include <stdbool.h>
#include <stddef.h>

/* Whether a file of LLVM bitcode is complete, judging by the lengths in its headers. */
bool bitcode_is_whole(const unsigned char *data, size_t size);

#endif
