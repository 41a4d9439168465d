/* A source of bytes that is pulled in blocks. */
#ifndef BASE_STREAM_H
#define BASE_STREAM_H

#include "base/err.h"

struct stream {
    /* Gives the next block, valid until the next call. A size of 0 is the end. */
    bool (*read)(struct stream *self, const void **data, size_t *size, struct err *e);
    void (*close)(struct stream *self);
};

/* Reads the rest of the stream into `out`, or discards it if `out` is NULL. More than `limit` bytes
 * is an error. */
bool stream_drain(struct stream *stream, struct buf *out, size_t limit, struct err *e);

#endif
