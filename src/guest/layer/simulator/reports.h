/* From a simulator's report to a finding. */
#ifndef GUEST_LAYER_SIMULATOR_REPORTS_H
#define GUEST_LAYER_SIMULATOR_REPORTS_H

/* A report is a heading, and then lines that start with a tab. */
void reports_take(const char *report);

#endif
