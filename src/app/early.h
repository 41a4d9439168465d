/* Has a client download a small add-on while a runtime is fetched and tried. A client takes seconds
 * to start, however little it gets. */
#ifndef APP_EARLY_H
#define APP_EARLY_H

#include "app/app.h"

/* NULL unless that would save time. */
struct early *early_start(const struct app *app, const struct resolver *resolver,
                          const struct request *addon, const struct request *runtime);

/* Waits for it, and leaves its packages where `fetcher` looks first; with NULL, stops it. A failure
 * is left for the ordinary download to meet again. */
void early_finish(struct early *early, struct fetcher *fetcher);

#endif
