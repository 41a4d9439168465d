/* Gets a chosen release into a root: download, unpack, publish. Nothing is wired here. */
#ifndef APP_ACQUIRE_H
#define APP_ACQUIRE_H

#include "app/choose.h"

struct acquired {
    const struct runtime *runtime;
    struct receipt receipt;
    bool fresh;                     /* it was not there before */
    bool cached;                    /* its packages came from the cache */
    struct download_list downloads; /* what was, or in a dry run would be, fetched */
};
LIST_TYPE(acquired_list, const struct acquired);

/* Locks the root and clears what an interrupted run left. A dry run changes nothing. */
bool acquire_open(const struct app *app, const struct store *store, struct err *e);

bool acquire(const struct chooser *chooser, const struct store *store, bool system,
             struct choice *choice, struct acquired *out, struct err *e);

/* Calls `attempt` with each runtime that `auto` stands for, until one succeeds or fails for a
 * reason that another runtime would not mend. A named runtime gets one attempt. */
typedef bool runtime_attempt(void *context, const struct request *request, bool *try_another,
                             struct err *e);
bool acquire_with_fallback(const struct app *app, const struct request *request,
                           const struct target *target, runtime_attempt *attempt, void *context,
                           struct err *e);

#endif
