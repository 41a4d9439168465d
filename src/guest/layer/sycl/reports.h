/* From the reports of SYCL's address, memory and thread sanitizers to findings. */
#ifndef GUEST_LAYER_SYCL_REPORTS_H
#define GUEST_LAYER_SYCL_REPORTS_H

#include "guest/layer/text.h"

/* The report that is being read from one writer. Zeroed, there is none. */
struct sycl_report {
    const struct sycl_report_form *form;
    struct text details;
    char *kernel, *file;
    unsigned long line;
};

/* Takes whole lines of a log, and passes over those that are no part of a report. A report becomes
 * a finding at the first line that allows it, since the sanitizer may abort right after. */
void sycl_report_take(struct sycl_report *report, const char *lines, size_t size);

/* Makes a finding of a report that has stopped short, if there is one. */
void sycl_report_end(struct sycl_report *report);

#endif
