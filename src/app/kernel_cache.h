/* --kernel-cache, for `install` and `run`. */
#ifndef APP_KERNEL_CACHE_H
#define APP_KERNEL_CACHE_H

#include "app/app.h"
#include "like/layer.h"

/* `named` is the folder from --kernel-cache. If it is NULL, the folder comes from
 * KERNEL_CACHE_VARIABLE. With neither, `*out` is NULL. */
bool app_cache_goal(const char *named, const struct layer_cache **out, struct err *e);

#endif
