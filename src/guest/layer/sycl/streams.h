/* Listening to std::cerr or std::cout, through the C++ library's own `rdbuf`. All that is written
 * still goes where it went. */
#ifndef GUEST_LAYER_SYCL_STREAMS_H
#define GUEST_LAYER_SYCL_STREAMS_H

#include <stdbool.h>
#include <stddef.h>

enum stream { STREAM_ERRORS, STREAM_OUTPUT };

/* It gets the text of each write, on the writer's thread and before that write returns. */
typedef void stream_listener(const char *text, size_t size);

/* Finds the process's libstdc++. Call it once, and the next only if it gave true. */
bool streams_open(stream_listener *listener);

/* Call it again whenever the program may have given the stream another buffer. One thread at a
 * time. */
void streams_listen(enum stream stream);

#endif
