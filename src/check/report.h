/* A report records everything that decides what a program computes here. It holds no secrets. */
#ifndef CHECK_REPORT_H
#define CHECK_REPORT_H

#include "check/check.h"
#include "like/record.h"

/* Builds a report from a finished check. `receipts` belong to the runtimes that were checked, and
 * `env` holds the changes to the environment that the check ran with. */
cJSON *report_build(const struct checker *checker, const struct check *check, bool ok,
                    const struct receipt_list *receipts, const struct rules *rules,
                    const struct strings *env);

#endif
