#include "os/registry.h"

bool registry_has_key(const char *key)
{
    (void)key;
    return false;
}

bool registry_denies(const char *key)
{
    (void)key;
    return false;
}

struct registry_value_list registry_values(const char *key)
{
    (void)key;
    return (struct registry_value_list){0};
}

bool registry_set(const char *key, const struct registry_value *value, struct err *e)
{
    return err_set(e, ERR_DISK, "cannot write %s to %s: this system has no registry", value->name,
                   key);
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
