/* The allow-list of variables that steer loaders and runtimes. No other is shown or stored. Each
 * runtime's own come from its traits. */
#ifndef CATALOG_SETTINGS_H
#define CATALOG_SETTINGS_H

#include "catalog/catalog.h"

/* Those that only tune or select. */
struct strings settings_plain(const struct catalog *catalog);
/* Those, and the ones that name files or can load code. */
struct strings settings_all(const struct catalog *catalog);

bool settings_is_known(const struct catalog *catalog, const char *name);
/* Whether it is safe to take this setting from an untrusted file, such as a report. */
bool settings_is_harmless(const struct catalog *catalog, const char *name, const char *value);
/* Whether it names the folder of some runtime's kernel cache. */
bool settings_is_cache_folder(const struct catalog *catalog, const char *name);

/* The variables that limit the cores of runtimes that ignore the affinity mask. */
struct strings settings_core_limits(const struct catalog *catalog);

#endif
