#include "app/kernel_cache.h"

#include "os/sys.h"

#include <stdlib.h>
#include <string.h>

#define LIMIT_VARIABLE KERNEL_CACHE_VARIABLE "_MB"

bool app_cache_goal(const char *named, const struct layer_cache **out, struct err *e)
{
    const char *folder = named ? named : sys_env(KERNEL_CACHE_VARIABLE),
               *megabytes = sys_env(LIMIT_VARIABLE) ? sys_env(LIMIT_VARIABLE) : "500";
    char *end = NULL;
    double limit = strtod(megabytes, &end) * 1e6;
    *out = NULL;
    if (!folder)
        return true;
    if (*end || !(limit >= 1 && limit < 1e18))
        return err_set(e, ERR_USAGE, LIMIT_VARIABLE " needs a number above 0, not '%s'", megabytes);
    if (!*folder || strpbrk(folder, "\r\n"))
        return err_set(e, ERR_USAGE,
                       "--kernel-cache needs a folder, with no line break in its name");
    struct layer_cache *cache = MEM_NEW(struct layer_cache);
    cache->limit = (uint64_t)limit;
    *out = cache;
    return app_resolve(folder, &cache->folder, e);
}
