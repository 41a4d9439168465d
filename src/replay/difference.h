/* Comparing two reports. */
#ifndef REPLAY_DIFFERENCE_H
#define REPLAY_DIFFERENCE_H

#include "base/json.h"

struct difference {
    const char *what;
    const char *a, *b; /* NULL where a report lacks it */
    bool likely;       /* to change what a program computes */
};

/* struct difference, the likeliest causes first. */
struct list report_differences(const cJSON *a, const cJSON *b);

#endif
