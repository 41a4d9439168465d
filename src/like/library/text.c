#include "like/library/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *or_end(void *block)
{
    if (block)
        return block;
    fputs("ocl-setup: out of memory\n", stderr);
    abort();
}

void *zeroed(size_t size)
{
    return or_end(calloc(size ? size : 1, 1));
}

static char *extend(struct text *text, size_t size)
{
    text->data = or_end(realloc(text->data, text->size + size + 1));
    text->size += size;
    text->data[text->size] = '\0';
    return text->data + text->size - size;
}

void text_add_bytes(struct text *text, const void *bytes, size_t size)
{
    memcpy(extend(text, size), bytes, size);
}

void text_add(struct text *text, const char *format, ...)
{
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    vsnprintf(extend(text, size), size + 1, format, again);
    va_end(again);
    va_end(arguments);
}

int32_t answer(const void *bytes, size_t length, ANSWER)
{
    if (value && room < length)
        return CL_INVALID_VALUE;
    if (value && length)
        memcpy(value, bytes, length);
    if (size)
        *size = length;
    return 0;
}

int32_t answer_text(struct text *text, ANSWER)
{
    const char *whole = text->data ? text->data : "";
    int32_t status = answer(whole, strlen(whole) + 1, room, value, size);
    free(text->data);
    return status;
}
