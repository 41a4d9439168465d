/* Carries out a plan. */
#ifndef WIRE_APPLY_H
#define WIRE_APPLY_H

#include "os/writer.h"
#include "wire/plan.h"

/* Changes that are in effect already cost nothing and need no privilege. */
bool wire_apply(struct writer writer, const struct change_list *changes, struct err *e);

#endif
