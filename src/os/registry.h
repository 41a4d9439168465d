/* Keys below HKEY_LOCAL_MACHINE, in the 64-bit view, written as "HKLM\...". Other systems have no
 * registry: it reads as empty there, and cannot be written. */
#ifndef OS_REGISTRY_H
#define OS_REGISTRY_H

#include "base/err.h"

bool registry_has_key(const char *key);

/* The names of the key's values that are a DWORD 0. */
struct list registry_zeros(const char *key);
/* The name of the first value that holds more than a DWORD, or NULL. */
const char *registry_oversized(const char *key);

/* Each does nothing if nothing would change. Setting creates the key. */
bool registry_set_zero(const char *key, const char *name, struct err *e);
bool registry_remove(const char *key, const char *name, struct err *e);
void registry_remove_if_empty(const char *key);

#endif
