/* Most runtimes cannot report the address of a program's variable. So the driver adds a finder to
 * the module for each variable that the host may ask for. A finder is a kernel that stores the
 * variable's address through its one argument. */
#ifndef GUEST_LEVEL_ZERO_SPIRV_FINDERS_H
#define GUEST_LEVEL_ZERO_SPIRV_FINDERS_H

#include "guest/level_zero/source.h"

enum { FINDER_NAME_ROOM = 64 };

/* Writes the name of the symbol's finder. Returns false if the symbol gets no finder. */
bool finder_name(const struct source *source, const struct spirv_symbol *symbol,
                 char name[FINDER_NAME_ROOM]);

/* Returns a copy of the source's SPIR-V with the finders added. The caller frees it. */
uint32_t *finders_add(const struct source *source, size_t *size);

#endif
