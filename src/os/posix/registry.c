#include "os/registry.h"

bool registry_has_key(const char *key)
{
    (void)key;
    return false;
}

struct list registry_zeros(const char *key)
{
    (void)key;
    return (struct list){0};
}

const char *registry_oversized(const char *key)
{
    (void)key;
    return NULL;
}

bool registry_set_zero(const char *key, const char *name, struct err *e)
{
    return err_set(e, ERR_DISK, "cannot write %s to %s: this system has no registry", name, key);
}

bool registry_remove(const char *key, const char *name, struct err *e)
{
    (void)key, (void)name, (void)e;
    return true;
}

void registry_remove_if_empty(const char *key)
{
    (void)key;
}
