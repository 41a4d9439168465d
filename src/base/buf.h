/* A growable byte buffer. A zeroed struct is empty. Once written to, `data` always ends in a
 * NUL. */
#ifndef BASE_BUF_H
#define BASE_BUF_H

#include "base/mem.h"

#include <stdarg.h>

struct buf {
    char *data;
    size_t size, capacity;
};

void buf_add(struct buf *buf, const void *data, size_t size);
void buf_adds(struct buf *buf, const char *text);
void buf_addf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
void buf_addv(struct buf *buf, const char *format, va_list args) PRINTF_LIKE(2, 0);
void buf_release(struct buf *buf);

/* Copies the content to the pool (base/mem.h), and releases the buffer. */
char *buf_finish(struct buf *buf);

#endif
