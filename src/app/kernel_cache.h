/* --kernel-cache, for `install` and `run`. */
#ifndef APP_KERNEL_CACHE_H
#define APP_KERNEL_CACHE_H

#include "app/app.h"
#include "like/layer.h"

/* `named` is the user's folder; with NULL, the variable's. It gives NULL if there is none. */
bool app_cache_goal(const char *named, const struct layer_cache **out, struct err *e);

#endif
