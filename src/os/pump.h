/* A pump turns a function that fills buffers into a stream. It may call that function on a thread
 * of its own, ahead of the reader. */
#ifndef OS_PUMP_H
#define OS_PUMP_H

#include "base/stream.h"

#include <stdint.h>

/* Puts up to `room` bytes in `block`. A size of 0 is the end. */
typedef bool pump_fill(void *context, unsigned char *block, size_t room, size_t *size,
                       struct err *e);

/* `expected` is the likely size in bytes. A long stream gets its thread once a core is idle.
 * Closing the stream waits for that thread; until then, nothing else may use `context`. */
struct stream *pump_open(pump_fill *fill, void *context, uint64_t expected);

/* The same, but reads ahead from `source`. Closing the result does not close `source`. */
struct stream *pump_stream(struct stream *source, uint64_t expected);

#endif
