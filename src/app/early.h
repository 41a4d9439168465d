/* Downloads a small add-on through a package client, in the background, while a runtime is
 * downloaded and tried. This hides the seconds that a client takes to start. */
#ifndef APP_EARLY_H
#define APP_EARLY_H

#include "app/app.h"

/* Returns NULL, and starts nothing, unless this would save time. */
struct early *early_start(const struct app *app, const struct resolver *resolver,
                          const struct request *addon, const struct request *runtime);

/* Waits for the download, and moves its packages to where `fetcher` looks first. With `fetcher`
 * NULL, stops the download. A failure is not reported here: the ordinary download will meet it
 * again. */
void early_finish(struct early *early, struct fetcher *fetcher);

#endif
