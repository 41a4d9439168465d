/* Some queries get a different answer for a program from a binary than for one that was built from
 * its source: the log, the options, and the kernels' attributes and arguments. So an entry stores
 * the original answers. */
#ifndef GUEST_LAYER_CACHE_ANSWERS_H
#define GUEST_LAYER_CACHE_ANSWERS_H

#include "guest/layer/table.h"
#include "guest/layer/text.h"

struct question {
    const char *kernel; /* "" for the program */
    cl_uint name;
    cl_uint argument; /* its index plus one; 0 for the kernel itself */
};

/* Makes those queries, and adds the answers to an entry's content. Returns false if the program's
 * kernels cannot be created. */
bool answers_record(const struct api *api, cl_program program, cl_device_id device,
                    bool has_kernels, struct text *content);

/* Fills a table with copies of an entry's answers. Clear the table with free(). */
void answers_read(const struct text *content, struct table *answers);
/* Returns false if there is no stored answer. Otherwise it answers the query, and sets `status` to
 * the query's result. */
bool answers_give(const struct table *answers, struct question question, cl_int *status,
                  QUERY_PARAMETERS);

/* The runtime's answer to a query that it does not know is stored under this name. */
enum { UNKNOWN_QUERY = 1 };

#endif
