/* Makes a stream of a function that fills buffers, and may run it ahead on a thread of its own. */
#ifndef OS_PUMP_H
#define OS_PUMP_H

#include "base/stream.h"

#include <stdint.h>

/* Puts up to `room` bytes in `block`. A size of 0 is the end. */
typedef bool pump_fill(void *context, unsigned char *block, size_t room, size_t *size,
                       struct err *e);

/* A stream that is `expected` to be long gets its thread once a core is idle. Closing waits for
 * that thread; until then, nothing else may use the context. */
struct stream *pump_open(pump_fill *fill, void *context, uint64_t expected);

/* The same for a stream, which it does not close. */
struct stream *pump_stream(struct stream *source, uint64_t expected);

#endif
