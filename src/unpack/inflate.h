/* Decodes raw deflate data. CMake picks inflate_isal.c, which is three times as fast, if ISA-L is
 * available, and else inflate_zlib.c. */
#ifndef UNPACK_INFLATE_H
#define UNPACK_INFLATE_H

#include <stdbool.h>
#include <stddef.h>

struct inflater;

struct window {
    unsigned char *data;
    size_t size;
};

struct inflater *inflate_begin(void);
void inflate_end(struct inflater *inflater);

/* Advances `in` and `out` past the bytes that it has read and written. False if the input is not
 * deflate. */
bool inflate_some(struct inflater *inflater, struct window *in, struct window *out, bool *finished);

#endif
