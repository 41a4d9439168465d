/* The part of a check that goes beyond OpenCL: Python's packages, SYCL and Level Zero. */
#ifndef CHECK_STACKS_H
#define CHECK_STACKS_H

#include "check/check.h"
#include "doctor/diagnosis.h"

/* Fills in the diagnosis's stacks. False if one that the user depends on has failed. */
bool stacks_check(const struct checker *checker, const struct listing *listing,
                  struct diagnosis *diagnosis);

#endif
