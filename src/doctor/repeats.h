/* Telling a cause from luck. */
#ifndef DOCTOR_REPEATS_H
#define DOCTOR_REPEATS_H

#include <stdbool.h>

/* How many pairs of runs, with and without a change, it takes to call a cause "tested". A command
 * that passes at random with probability p survives the search's run and n pairs with probability
 * p^(n+1) (1-p)^n. For any p, that is below 1 in 1,950 for five pairs, and 1 in 119 for three.
 * Three are enough for the check's own programs, which have no races and no random seed. */
enum { REPEATS_OF_COMMAND = 5, REPEATS_OF_CHECK = 3 };

/* Makes one run, and says whether it passed. */
typedef bool repeat_test(const void *context, bool changed);

/* Whether every run with the change passes, and every run without it fails. It stops at the first
 * run that disagrees. */
bool repeats_agree(repeat_test *passes, const void *context, unsigned pairs);

#endif
