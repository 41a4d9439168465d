/* From a fault's place in the text that a program gave to OpenCL, to a file and a line. */
#ifndef REPORT_LOCATE_H
#define REPORT_LOCATE_H

#include "like/record.h"

/* Sets the place of each finding whose line is surely in the checkout. `workspace` is the CI job's,
 * or NULL. */
void locate_findings(const struct recorded_list *findings, const char *workspace);

#endif
