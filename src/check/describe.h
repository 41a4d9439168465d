/* A check as JSON, for results and for reports. */
#ifndef CHECK_DESCRIBE_H
#define CHECK_DESCRIBE_H

#include "check/check.h"

void describe_check(cJSON *json, const struct check *check);

/* A JSON item for each registration of a driver. The check must have a diagnosis. */
cJSON *describe_drivers(const struct check *check);

#endif
