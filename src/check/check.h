/* The compute check: list the devices, compute on each, and judge. */
#ifndef CHECK_CHECK_H
#define CHECK_CHECK_H

#include "base/events.h"
#include "catalog/catalog.h"
#include "doctor/finding.h"
#include "store/receipt.h"

/* What the user asks of a check. Each text may be NULL. */
struct check_request {
    const char *program, *python; /* use this program's loader and libraries */
    const char *level_zero_loader;
    struct strings require;
    bool sycl;
    double timeout;         /* for each probe process */
    struct strings imports; /* with `python`: what the script imports first */
    bool list_only;         /* nothing is computed, so each device counts as working */
    /* Our Level Zero device must compute, even if no variable names its driver. */
    bool level_zero_device;
    /* The add-ons that were asked for. If there are any, the compiler's other libraries need not
     * pass. */
    struct request_list addons;
    bool skips_other_libraries;
};

struct checker {
    struct check_request request;
    const struct catalog *catalog;
    struct events *events;
    struct strings roots;     /* where a diagnosis looks for drivers of ours */
    struct strings imitating; /* the drivers on which a GPU profile must be in effect */
    struct strings command;   /* our own arguments, so that no fix suggests the same command */
};

/* A runtime that must pass. */
struct expectation {
    const char *folder; /* of its driver; NULL for the Level Zero loader */
};
LIST_TYPE(expectation_list, const struct expectation);

struct verdict {
    const struct device *device;
    struct err failure; /* ERR_NONE if the device passed */
};
LIST_TYPE(verdict_list, const struct verdict);

struct check {
    struct listing listing;
    struct verdict_list verdicts;
    const struct device *chosen;       /* the first that passed, from the first expected runtime */
    const struct diagnosis *diagnosis; /* NULL unless there was a diagnosis */
    struct stack_list stacks;
    struct finding_list findings;
};

struct expectation *check_expect(const struct receipt *receipt);

/* Runs the check in our environment, as changed by `env`. Each expected runtime must pass; with no
 * expectations, any one device must. Other devices' failures are warnings. If the check fails,
 * doctor's top finding becomes the error. */
bool check_run(const struct checker *checker, const struct strings *env,
               const struct expectation_list *expectations, struct check *out, struct err *e);

/* The same before anything is wired, with `env` standing in for the wiring. It fails only for what
 * would do harm once wired. If a driver is not even listed, it returns true with `out` empty. */
bool check_trial(const struct checker *checker, const struct strings *env,
                 const struct expectation_list *expectations, struct check *out, struct err *e);
/* Like check_run, but it reuses the results of `trial` if it finds the same loader and devices. */
bool check_confirm(const struct checker *checker, const struct strings *env,
                   const struct expectation_list *expectations, const struct check *trial,
                   struct check *out, struct err *e);

/* After a failure: whether another runtime might pass. */
bool check_blames_runtime(const struct check *check);

/* check_run with no expectations, and a thorough diagnosis whatever the result. */
bool check_diagnose(const struct checker *checker, const struct strings *env, struct check *out,
                    struct err *e);

#endif
