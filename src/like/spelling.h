/* Catches a mistyped key in a profile, which would otherwise silently leave a limit unset. */
#ifndef LIKE_SPELLING_H
#define LIKE_SPELLING_H

#include "base/json.h"

/* Fails with ERR_USAGE, and suggests the nearest property. OpenCL's other queries are accepted, and
 * so are keys that look like no query, such as "comment". */
bool spelling_check(const cJSON *device, struct err *e);

#endif
