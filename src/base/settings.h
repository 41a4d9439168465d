/* The allow-list of variables that steer loaders and runtimes. No other is shown or stored. */
#ifndef BASE_SETTINGS_H
#define BASE_SETTINGS_H

#include "base/str.h"

/* Those that only tune or select. */
struct strings settings_plain(void);
/* Those, and the ones that name files or can load code. */
struct strings settings_all(void);

bool settings_is_known(const char *name);
/* Whether a stranger may set this. */
bool settings_is_harmless(const char *name, const char *value);

#endif
