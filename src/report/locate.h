/* Finds the file and line in the checkout that a fault's line of kernel source came from. */
#ifndef REPORT_LOCATE_H
#define REPORT_LOCATE_H

#include "like/record.h"

/* Sets the place of each finding whose line is surely in the checkout. `workspace` is the CI job's,
 * or NULL. */
void locate_findings(const struct recorded_list *findings, const char *workspace);

#endif
