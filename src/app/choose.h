/* From a request to one release: installed already, or on offer from some source. */
#ifndef APP_CHOOSE_H
#define APP_CHOOSE_H

#include "app/app.h"
#include "fetch/fetcher.h"

struct chooser {
    const struct app *app;
    struct fetcher *fetcher;
    const struct target *target;
    struct strings roots; /* where an installed tree counts; empty when only downloading */
    bool need_loader;
};

struct choice {
    struct request request;
    const struct receipt *installed; /* or NULL, and then `offer` says how to get it */
    struct offer offer;
    bool unavailable; /* with a failure: no source has it, or this machine cannot run it */
};

bool choose(const struct chooser *chooser, const struct request *request, struct choice *out,
            struct err *e);

/* After `e` ended a choice's downloads: true if it is worth another try, for which `choice` may now
 * take another route to the same version. */
bool choose_again(const struct chooser *chooser, struct choice *choice, const struct err *e);

/* Why a runtime could not work in a tree at that path, or NULL. */
const char *choose_path_problem(const struct runtime *runtime, const struct release *release,
                                const char *tree);

/* The file in which `fetch` pins a version that the catalogue lacks. */
const char *choose_pin_file(const struct release *release);
const char *choose_pin_text(const struct release *release);

#endif
