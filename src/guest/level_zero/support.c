#include "guest/level_zero/support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SMALL = 1024 };

static void *checked(void *block)
{
    if (!block) {
        say("out of memory");
        abort();
    }
    return block;
}

void *zeroed(size_t count, size_t size)
{
    /* calloc bypasses the per-thread cache, so each launch would contend with the runtime's threads
     * for a lock. */
    if (count <= SMALL && size <= SMALL && count * size <= SMALL)
        return memset(resized(NULL, count, size), 0, count * size);
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *resized(void *block, size_t count, size_t size)
{
    size_t bytes = 0;
    return checked(__builtin_mul_overflow(count, size, &bytes) ? NULL
                                                               : realloc(block, bytes ? bytes : 1));
}

void *copied(const void *bytes, size_t size)
{
    void *copy = resized(NULL, size, 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

void say(const char *format, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "ocl-setup: level-zero-device: %s\n", line);
}
