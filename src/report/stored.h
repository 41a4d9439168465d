/* Reading a lock or a report, as an editor, a shell or an artifact download may have saved it. */
#ifndef REPORT_STORED_H
#define REPORT_STORED_H

#include "base/json.h"

/* `kind` is "lock" or "report"; a report also serves as a lock. `path` may be a zip, or
 * "ZIP/MEMBER". If a zip holds several and exactly one is from a failed matrix cell, it takes that
 * one. */
bool stored_read(const char *path, const char *kind, const cJSON **out, struct err *e);

#endif
