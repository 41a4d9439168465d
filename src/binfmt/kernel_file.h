/* Whether a file from a cache of kernels is whole, as far as its own headers can tell. */
#ifndef BINFMT_KERNEL_FILE_H
#define BINFMT_KERNEL_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* The name says what it should be. One of a kind that is not known counts as whole. */
bool kernel_file_is_whole(const char *name, const unsigned char *data, size_t size);
bool kernel_file_is_known(const char *name);

#endif
