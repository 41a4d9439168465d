/* Raw deflate. CMake picks inflate_isal.c where ISA-L is at hand, which is three times as fast, and
 * else inflate_zlib.c. */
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

/* Moves both windows past what it has used. False if the input is not deflate. */
bool inflate_some(struct inflater *inflater, struct window *in, struct window *out, bool *finished);

#endif
