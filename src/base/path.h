/* Paths as text, with `/` between folders. */
#ifndef BASE_PATH_H
#define BASE_PATH_H

#include <stdbool.h>

char *path_join(const char *folder, const char *name);
const char *path_name(const char *path);
char *path_parent(const char *path);

/* True if `path` is `folder` or lies below it. */
bool path_within(const char *path, const char *folder);

/* True for a relative path that cannot leave its folder on any system: no empty, `.` or `..` part,
 * no backslash and no colon. */
bool path_is_confined(const char *path);

/* True for a name of letters, digits and `._+-~` that starts with a letter, digit or `_`. */
bool path_is_plain_name(const char *name);

#endif
