/* A report: all that decides what a program computes here, with no secret in it. */
#ifndef CHECK_REPORT_H
#define CHECK_REPORT_H

#include "check/check.h"

/* From a check that has been run. `receipts` are of the runtimes that it was about, and `env` holds
 * the changes that its program got. */
cJSON *report_build(const struct checker *checker, const struct check *check, bool ok,
                    const struct receipt_list *receipts, bool sanitizes, const struct strings *env);

#endif
