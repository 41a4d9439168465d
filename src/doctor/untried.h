/* Keeps a fix from suggesting the very command that has just failed. */
#ifndef DOCTOR_UNTRIED_H
#define DOCTOR_UNTRIED_H

#include "doctor/diagnosis.h"

/* Joins the alternatives of a fix. */
#define OR "; or "
#define REPORT_IT "report the output of `ocl-setup doctor --markdown`"

/* Drops each alternative of the fix whose first quoted command does nothing that the current
 * command has not done. If none is left, the fix is REPORT_IT. */
const char *untried_fix(const struct diagnosis *diagnosis, const char *fix);

#endif
