/* Finding the few changes, among many, that make a failure go away. */
#ifndef DOCTOR_HALVE_H
#define DOCTOR_HALVE_H

#include "base/str.h"

/* Whether the failure is gone once these changes are made. */
typedef bool halve_test(const void *context, const struct strings *changes);

/* The fewest of `changes` that do it, by trying half at a time. Empty if all together do not. */
struct strings halve(halve_test *passes, const void *context, const struct strings *changes);

#endif
