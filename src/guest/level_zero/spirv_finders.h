/* Most runtimes cannot tell where a program's variable is. So a module gets one more kernel for
 * each variable that the host may ask for, which stores that address through its one argument. */
#ifndef GUEST_LEVEL_ZERO_SPIRV_FINDERS_H
#define GUEST_LEVEL_ZERO_SPIRV_FINDERS_H

#include "guest/level_zero/source.h"

enum { FINDER_NAME_ROOM = 64 };

/* False if that symbol gets no such kernel. */
bool finder_name(const struct source *source, const struct spirv_symbol *symbol,
                 char name[FINDER_NAME_ROOM]);

/* The module with those kernels. The caller frees it. */
uint32_t *finders_add(const struct source *source, size_t *size);

#endif
