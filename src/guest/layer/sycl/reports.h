/* From the reports of SYCL's address, memory and thread sanitizers to findings. */
#ifndef GUEST_LAYER_SYCL_REPORTS_H
#define GUEST_LAYER_SYCL_REPORTS_H

#include "guest/layer/text.h"

/* The report that is being read from one writer. A zeroed struct means that none is in progress. */
struct sycl_report {
    const struct sycl_report_form *form;
    struct text details;
    char *kernel, *file;
    unsigned long line;
};

/* Takes whole lines of a log, and skips those outside a report. A report becomes a finding as soon
 * as enough of it has arrived, since the sanitizer may abort right afterwards. */
void sycl_report_take(struct sycl_report *report, const char *lines, size_t size);

/* Turns the report in progress, if any, into a finding, even if it is incomplete. */
void sycl_report_end(struct sycl_report *report);

#endif
