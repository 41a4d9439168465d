/* The part of a check that goes beyond OpenCL: Python's packages, SYCL and Level Zero. */
#ifndef APP_STACKS_H
#define APP_STACKS_H

#include "app/app.h"
#include "doctor/diagnosis.h"

/* Fills in the diagnosis's stacks. False if one that the user depends on has failed. */
bool stacks_check(const struct app *app, struct diagnosis *diagnosis);

#endif
