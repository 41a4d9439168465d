#include "catalog/level_zero.h"

#include "base/path.h"
#include "base/str.h"

#define DRIVER_FILE "libze_ocl_setup.so"

const char *level_zero_our_driver(const char *value)
{
    struct strings entries = str_split(value, ",");
    LIST_EACH (const char, entry, &entries)
        if (str_equal(path_name(entry), DRIVER_FILE))
            return entry;
    return NULL;
}

struct strings level_zero_other_drivers(const char *value)
{
    struct strings entries = str_split(value, ","), others = {0};
    LIST_EACH (const char, entry, &entries)
        if (!level_zero_our_driver(entry))
            list_add(&others, entry);
    return others;
}

const char *level_zero_driver_beside(const char *loader)
{
    return path_join(path_parent(loader), DRIVER_FILE);
}
