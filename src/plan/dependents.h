/* Which other add-ons an uninstall must remove. */
#ifndef PLAN_DEPENDENTS_H
#define PLAN_DEPENDENTS_H

#include "state/view.h"

/* Returns `named`, plus the add-ons that require one of them, plus the add-ons that were installed
 * only for one of them and that nothing else in `wiring` requires. */
struct request_list dependents_add(const struct catalog *catalog, const struct request_list *named,
                                   const struct wiring *wiring);

#endif
