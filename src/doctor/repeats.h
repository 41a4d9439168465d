/* Telling a cause from luck. */
#ifndef DOCTOR_REPEATS_H
#define DOCTOR_REPEATS_H

#include <stdbool.h>

/* How many runs with a change, and how many without it, make a cause "tested". Something that
 * passes at random with probability p gets through a search's run and n such pairs with probability
 * p^(n+1) (1-p)^n. Whatever p is, that is below 1 in 1,950 for five pairs and 1 in 119 for three.
 * The check's own programs get three, since they have no race or seed of their own. */
enum { REPEATS_OF_COMMAND = 5, REPEATS_OF_CHECK = 3 };

/* Makes one run, and says whether it passed. */
typedef bool repeat_test(const void *context, bool changed);

/* Whether every run with the change passes, and every run without it fails. It stops at the first
 * run that disagrees. */
bool repeats_agree(repeat_test *passes, const void *context, unsigned pairs);

#endif
