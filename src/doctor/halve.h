/* Finding the few changes, among many, that make a failure go away. */
#ifndef DOCTOR_HALVE_H
#define DOCTOR_HALVE_H

#include "base/str.h"

/* Whether the failure is gone once these changes are made. */
typedef bool halve_test(const void *context, const struct strings *changes);

/* Bisects for the fewest of `changes` that make the test pass. Empty if all of them together do
 * not. */
struct strings halve(halve_test *passes, const void *context, const struct strings *changes);

#endif
