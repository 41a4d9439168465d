/* The Windows registry, in its 64-bit view. Keys are written as "HKLM\..." or "HKCU\...". On other
 * systems the registry reads as empty, and cannot be written. */
#ifndef OS_REGISTRY_H
#define OS_REGISTRY_H

#include "base/err.h"

#include <string.h>

bool registry_has_key(const char *key);
/* Whether this process is refused the right to write that key, or to create it. */
bool registry_denies(const char *key);

#define REGISTRY_ADVICE                                                                            \
    "run it as an administrator. A runner that is a service needs an administrator's account, "    \
    "not "                                                                                         \
    "NETWORK SERVICE; or start the runner from a shell that is not elevated, where variables are " \
    "enough"

#define REGISTRY_ZERO "00000000"

struct registry_value {
    const char *name;
    const char *type; /* such as "REG_DWORD" */
    const char *hex;  /* its data */
};
LIST_TYPE(registry_value_list, const struct registry_value);

/* In the order in which a program enumerates them. */
struct registry_value_list registry_values(const char *key);

static inline bool registry_is_zero(const struct registry_value *value)
{
    return str_equal(value->type, "REG_DWORD") && str_equal(value->hex, REGISTRY_ZERO);
}

static inline bool registry_is_oversized(const struct registry_value *value)
{
    return strlen(value->hex) > strlen(REGISTRY_ZERO);
}

/* These write only below HKLM. Each does nothing if nothing would change. registry_set creates the
 * key if it is missing. */
bool registry_set(const char *key, const struct registry_value *value, struct err *e);
bool registry_remove(const char *key, const char *name, struct err *e);
void registry_remove_if_empty(const char *key);

#endif
