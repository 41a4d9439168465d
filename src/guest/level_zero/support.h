/* Allocation and messages. These need no Level Zero header, so the fuzzer builds without any. */
#ifndef GUEST_LEVEL_ZERO_SUPPORT_H
#define GUEST_LEVEL_ZERO_SUPPORT_H

#include <stddef.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* These end the process if there is no memory left. */
void *zeroed(size_t count, size_t size);
void *resized(void *block, size_t count, size_t size);
void *copied(const void *bytes, size_t size);

/* Prints a line on stderr. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
