/* Comparing two reports. */
#ifndef REPORT_DIFFERENCE_H
#define REPORT_DIFFERENCE_H

#include "catalog/catalog.h"

struct difference {
    const char *what;
    const char *a, *b; /* NULL where a report lacks it */
    bool likely;       /* it may change what a program computes */
};
LIST_TYPE(difference_list, const struct difference);

/* The likeliest causes first. */
struct difference_list report_differences(const struct catalog *catalog, const cJSON *a,
                                          const cJSON *b);

/* Whose loader and libraries the report's check used: "python", "program" or "any". */
const char *report_view(const cJSON *report);

#endif
