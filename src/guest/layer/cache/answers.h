/* What a runtime says of a program that it has built, and may not say of one from its binary: the
 * log, the options, and the kernels' attributes and arguments. An entry keeps those answers. */
#ifndef GUEST_LAYER_CACHE_ANSWERS_H
#define GUEST_LAYER_CACHE_ANSWERS_H

#include "guest/layer/table.h"
#include "guest/layer/text.h"

struct question {
    const char *kernel; /* "" for the program */
    cl_uint name;
    cl_uint argument; /* its index plus one; 0 for the kernel itself */
};

/* Adds them to an entry's content. False if the kernels cannot be made. */
bool answers_record(const struct api *api, cl_program program, cl_device_id device,
                    bool has_kernels, struct text *content);

/* Fills a table with copies of those in an entry. Empty it with free(). */
void answers_read(const struct text *content, struct table *answers);
/* False if there is no such answer. Else it ends the query, with that `status`. */
bool answers_give(const struct table *answers, struct question question, cl_int *status,
                  QUERY_PARAMETERS);

/* What a runtime says to a name that it does not know, is kept under this one. */
enum { UNKNOWN_QUERY = 1 };

#endif
