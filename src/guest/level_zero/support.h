/* Memory and messages. Nothing here needs Level Zero's headers, so the fuzzer builds without them.
 */
#ifndef GUEST_LEVEL_ZERO_SUPPORT_H
#define GUEST_LEVEL_ZERO_SUPPORT_H

#include <stddef.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* With no memory left, the process ends. */
void *zeroed(size_t count, size_t size);
void *resized(void *block, size_t count, size_t size);
void *copied(const void *bytes, size_t size);

/* Prints a line on stderr. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
