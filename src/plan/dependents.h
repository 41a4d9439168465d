/* What goes with the add-ons that an uninstall names. */
#ifndef PLAN_DEPENDENTS_H
#define PLAN_DEPENDENTS_H

#include "state/view.h"

/* The same requests; the add-ons that require one of them; and those that only came for one of them
 * and that nothing else in `wiring` requires. */
struct request_list dependents_add(const struct catalog *catalog, const struct request_list *named,
                                   const struct wiring *wiring);

#endif
