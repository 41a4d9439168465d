/* No fix may be the command that has just failed. */
#ifndef DOCTOR_UNTRIED_H
#define DOCTOR_UNTRIED_H

#include "doctor/diagnosis.h"

/* Joins the alternatives of a fix. */
#define OR "; or "
#define REPORT_IT "report the output of `ocl-setup doctor --markdown`"

/* A fix without the alternatives whose first `command` asks no more than the one being run. */
const char *untried_fix(const struct diagnosis *diagnosis, const char *fix);

#endif
