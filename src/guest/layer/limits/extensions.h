/* Which extension a query or a function belongs to, so that it is hidden with that extension. */
#ifndef GUEST_LAYER_LIMITS_EXTENSIONS_H
#define GUEST_LAYER_LIMITS_EXTENSIONS_H

#include "guest/layer/limits/gpu.h"

bool extensions_have_query(enum client client, cl_device_info name);
bool extensions_have_function(enum client client, const char *name);

/* The GPU's extensions that the layer implements itself, separated by spaces. */
const char *extensions_supplied(void);

#endif
