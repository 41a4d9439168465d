/* Machine-wide wiring: /etc, or the registry. */
#ifndef PLAN_SYSTEM_H
#define PLAN_SYSTEM_H

#include "plan/plan.h"

/* Takes the machine from its wiring in `state` to `after`. */
void plan_system(const struct state *state, const struct wiring *after, struct plan *plan);

/* The changes that take the registry from `before` to `after`, with their record at `record_path`.
 * A driver that `kept` lists is never unregistered. */
struct change_list plan_registry(const struct machine *machine, const char *record_path,
                                 const struct wiring *before, const struct wiring *after,
                                 const struct wiring *kept);

/* Writes a record, or removes it if it would be empty. */
struct change *plan_record(struct change_list *changes, const char *path,
                           const struct wiring *wiring);

#endif
