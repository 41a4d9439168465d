/* `doctor -- COMMAND`: runs the user's own command, and if it fails, finds what makes it pass. */
#ifndef DOCTOR_COMMAND_H
#define DOCTOR_COMMAND_H

#include "base/events.h"
#include "doctor/finding.h"
#include "doctor/launches.h"

/* The ids of its findings. */
#define COMMAND_IDS                                                                                \
    "kernel-fault command-flaky kernel-cache-damaged resource-limit variable-breaks-opencl "       \
    "runtime-specific "                                                                            \
    "command-fails"

/* A runtime that the command could have instead. */
struct alternative {
    const char *name;   /* as `run` takes it */
    struct strings env; /* the changes that give it */
};
LIST_TYPE(alternative_list, const struct alternative);

struct command_case {
    struct strings argv; /* the first is a path */
    struct strings env;  /* changes for every run */
    struct strings ours; /* the variables that give it a device; these are never removed */
    double timeout;      /* for each run */
    const struct diagnosis *diagnosis;
    struct events *events;
    struct layer sanitizer; /* as for launches_prepare */
    bool lacks_simulator;   /* a simulator exists for this system, but is not installed */
    const char *workspace;  /* the CI job's, or NULL */
};

struct command_run {
    const char *change;  /* in words; "" for the unchanged command */
    const char *problem; /* NULL if it passed */
    const char *output;  /* its last lines */
    long long launches;  /* LAUNCHES_UNKNOWN unless they were counted */
};
LIST_TYPE(command_run_list, const struct command_run);

/* Runs the command once, unchanged. */
bool command_try(const struct command_case *what, struct command_run_list *runs, struct err *e);
/* Call it after command_try has seen a failure. It returns at least one finding, and all are
 * errors. */
struct finding_list command_diagnose(const struct command_case *what,
                                     const struct alternative_list *alternatives,
                                     struct command_run_list *runs);

#endif
