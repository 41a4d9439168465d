/* Carries out a plan. */
#ifndef WIRE_APPLY_H
#define WIRE_APPLY_H

#include "os/actor.h"
#include "wire/plan.h"

/* Changes that are in effect already cost nothing and need no privilege. */
bool wire_apply(struct actor actor, const struct list *changes, struct err *e);

#endif
