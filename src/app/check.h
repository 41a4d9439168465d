/* `check`: list the devices, compute on each, and judge. */
#ifndef APP_CHECK_H
#define APP_CHECK_H

#include "app/app.h"
#include "probe/probe.h"

/* A runtime that must pass. */
struct expectation {
    const char *name;
    const char *tree, *library;
};

struct verdict {
    const struct device *device;
    struct err failure; /* ERR_NONE if the device passed */
    bool tests_failed;  /* as opposed to --require */
};

struct check {
    struct listing listing;
    struct list verdicts;        /* struct verdict */
    const struct device *chosen; /* the first that passed, of the first runtime asked for */
};

struct expectation *check_expect(const struct receipt *receipt);

/* Runs in our environment as changed by `env`. With no expectations any one device must pass.
 * Other failures are warnings. */
bool check_run(const struct app *app, const struct list *env, const struct list *expectations,
               struct check *out, struct err *e);

bool app_check(struct app *app, struct check *out, struct err *e);

#endif
