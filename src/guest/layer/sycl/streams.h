/* Listens to std::cerr or std::cout, by replacing the stream's buffer with `rdbuf`. Everything that
 * is written still reaches its old destination. */
#ifndef GUEST_LAYER_SYCL_STREAMS_H
#define GUEST_LAYER_SYCL_STREAMS_H

#include <stdbool.h>
#include <stddef.h>

enum stream { STREAM_ERRORS, STREAM_OUTPUT };

/* It gets the text of each write, on the writer's thread and before that write returns. */
typedef void stream_listener(const char *text, size_t size);

/* Finds the process's libstdc++. Call it once. Call streams_listen only if it returned true. */
bool streams_open(stream_listener *listener);

/* Call it again whenever the program may have given the stream another buffer. It is not
 * thread-safe. */
void streams_listen(enum stream stream);

#endif
