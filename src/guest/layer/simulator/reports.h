/* From a simulator's report to a finding. */
#ifndef GUEST_LAYER_SIMULATOR_REPORTS_H
#define GUEST_LAYER_SIMULATOR_REPORTS_H

#include "like/record_format.h"

/* A report is a heading, and then lines that start with a tab, such as these. */
#define KERNEL_LINE "\n\tKernel:"
#define PLACE_LINE "\n\tAt line "

enum finding_kind reports_kind(const char *heading);
void reports_take(const char *report);

#endif
