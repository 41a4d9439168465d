/* Settings are the variables that steer loaders and runtimes. They form an allow-list: we show and
 * store no other variable. Each runtime's own settings come from its traits. */
#ifndef CATALOG_SETTINGS_H
#define CATALOG_SETTINGS_H

#include "catalog/catalog.h"

/* The settings that only tune a runtime or select a device. */
struct strings settings_plain(const struct catalog *catalog);
/* The plain settings, and those that name files or can load code. */
struct strings settings_all(const struct catalog *catalog);

bool settings_is_known(const struct catalog *catalog, const char *name);
/* Whether it is safe to take this setting from an untrusted file, such as a report. */
bool settings_is_harmless(const struct catalog *catalog, const char *name, const char *value);
/* Whether it names the folder of some runtime's kernel cache. */
bool settings_is_cache_folder(const struct catalog *catalog, const char *name);

/* The variables that limit the cores of runtimes that ignore the affinity mask. */
struct strings settings_core_limits(const struct catalog *catalog);

#endif
