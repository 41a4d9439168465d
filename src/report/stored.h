/* Reading a lock or a report, as an editor, a shell or an artifact download may have saved it. */
#ifndef REPORT_STORED_H
#define REPORT_STORED_H

#include "base/json.h"

/* `kind` is "lock" or "report"; a report holds a lock. `path` may be a zip, or "ZIP/MEMBER". Of
 * several in a zip, it takes the one of the only matrix cell that failed. */
bool stored_read(const char *path, const char *kind, const cJSON **out, struct err *e);

#endif
