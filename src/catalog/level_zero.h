/* The variable that gives Level Zero's loader our driver. It replaces the loader's own search, so
 * it must name the machine's real drivers too. */
#ifndef CATALOG_LEVEL_ZERO_H
#define CATALOG_LEVEL_ZERO_H

#include "base/list.h"

#define LEVEL_ZERO_DRIVERS_VARIABLE "ZE_ENABLE_ALT_DRIVERS"

/* These split a value of that variable, which may be NULL. The first returns the entry that is our
 * driver, or NULL. The second returns all the other entries. */
const char *level_zero_our_driver(const char *value);
struct strings level_zero_other_drivers(const char *value);

/* Our driver in the tree that has this loader. */
const char *level_zero_driver_beside(const char *loader);

#endif
