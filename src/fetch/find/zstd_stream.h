/* Decompresses a zstd stream. */
#ifndef FETCH_FIND_ZSTD_STREAM_H
#define FETCH_FIND_ZSTD_STREAM_H

#include "base/stream.h"

/* Closing the result closes `packed` too. */
struct stream *zstd_stream_open(struct stream *packed);

#endif
