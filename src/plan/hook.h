/* The text of the hook (store/hook.h). */
#ifndef PLAN_HOOK_H
#define PLAN_HOOK_H

#include "state/view.h"
#include "store/hook.h"

/* `variables` are those that `wiring` gives. */
const char *hook_text(const struct machine *machine, const struct hook *hook,
                      const struct wiring *wiring, const struct strings *variables);

#endif
