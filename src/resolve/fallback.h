/* `auto`: trying one runtime after another. */
#ifndef RESOLVE_FALLBACK_H
#define RESOLVE_FALLBACK_H

#include "resolve/release.h"

/* On failure, sets `try_another` if a different runtime might succeed. */
typedef bool runtime_attempt(void *context, const struct request *request, bool *try_another,
                             struct err *e);

/* Calls `attempt` with each runtime that `auto` stands for, until one succeeds or no other would
 * help. A named runtime gets one attempt. */
bool resolve_with_fallback(const struct resolver *resolver, const struct request *request,
                           runtime_attempt *attempt, void *context, struct err *e);

#endif
