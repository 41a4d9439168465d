/* Telling the user what was refused. */
#ifndef LIKE_LIBRARY_REFUSAL_H
#define LIKE_LIBRARY_REFUSAL_H

#include "like/library/settings.h"

/* Prints a line, once in a process, and adds it to the file that `run` reads. Gives `status`. */
int32_t refuse(int32_t status, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* `subject` is a call or a kernel. */
int32_t refuse_feature(int32_t status, const char *subject, const char *feature);
/* 0 if `wanted` is within the profile's limit; else it refuses. */
int32_t within(enum property_index limit, uint64_t wanted, const char *subject, const char *what,
               int32_t status);

/* For a function that makes an object: stores a status, and says whether that is a failure. */
static inline bool fails(int32_t *status, int32_t value)
{
    if (status && value)
        *status = value;
    return value;
}

#endif
