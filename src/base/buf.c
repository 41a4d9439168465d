#include "base/buf.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void reserve(struct buf *buf, size_t extra)
{
    if (buf->data && buf->size + extra < buf->capacity)
        return;
    size_t wanted = buf->size + extra + 1;
    buf->capacity = wanted > buf->capacity * 2 ? wanted : buf->capacity * 2;
    buf->data = mem_resize(buf->data, buf->capacity);
}

void buf_add(struct buf *buf, const void *data, size_t size)
{
    reserve(buf, size);
    if (size)
        memcpy(buf->data + buf->size, data, size);
    buf->size += size;
    buf->data[buf->size] = '\0';
}

void buf_adds(struct buf *buf, const char *text)
{
    buf_add(buf, text, strlen(text));
}

void buf_addv(struct buf *buf, const char *format, va_list args)
{
    va_list measure;
    va_copy(measure, args);
    int length = vsnprintf(NULL, 0, format, measure);
    va_end(measure);
    if (length < 0)
        return;
    reserve(buf, (size_t)length);
    vsnprintf(buf->data + buf->size, (size_t)length + 1, format, args);
    buf->size += (size_t)length;
}

void buf_addf(struct buf *buf, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buf_addv(buf, format, args);
    va_end(args);
}

void buf_release(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){0};
}

char *buf_finish(struct buf *buf)
{
    char *text = mem_array(buf->size + 1, 1);
    if (buf->size)
        memcpy(text, buf->data, buf->size);
    buf_release(buf);
    return text;
}
