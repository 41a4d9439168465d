/* Changing one thing at a time, to see what makes the difference. */
#ifndef DOCTOR_EXPERIMENT_H
#define DOCTOR_EXPERIMENT_H

#include "doctor/diagnosis.h"

/* How one run of the check differs from the one that failed. A zeroed field changes nothing. */
struct variation {
    const char *driver;        /* it is called alone, with no loader */
    const char *beside;        /* and this one is loaded with it */
    const char *loader;        /* in place of the program's */
    const char *registered;    /* the only driver that the loader is told of */
    const struct stack *stack; /* is run, in place of the check */
    struct strings env;        /* "NAME=value", or a name alone to do without that variable */
    struct strings reset;      /* the caller's conditions to do without */
    struct strings unloaded;   /* the program's libraries, or a stack's imports, to do without */
    bool imports_last, fresh_python_cache;
    bool listing_suffices; /* the fault is that no device is listed, so kernels need not be built */
};

/* Sums up a listing whose devices have been tested. */
struct trial trial_of(const struct listing *listing);

struct trial experiment_run(const struct diagnosis *diagnosis, const struct variation *variation);
/* Whether a device or the stack then works. With an entry, it must be a device of that driver. */
bool experiment_passes(const struct diagnosis *diagnosis, const struct variation *variation,
                       const struct entry *entry);
/* Whether `after` passes and `before` fails, each time that they are repeated. */
bool experiment_differs(const struct diagnosis *diagnosis, const struct variation *before,
                        const struct variation *after, const struct entry *entry);
/* Whether a fix is tested: kernels compute with it, and repeats with and without it agree. */
bool experiment_confirms(const struct diagnosis *diagnosis, const struct variation *fix,
                         const struct entry *entry);
/* The variation that only repeats the failure of a driver, or with NULL that of the loader. */
struct variation experiment_start(const struct diagnosis *diagnosis, const struct entry *entry);

/* The fewest of each kind without which `start` passes, as experiment_confirms judges. Empty if
 * none of them causes its failure. */
struct strings experiment_variables(const struct diagnosis *diagnosis, struct variation start);
struct strings experiment_conditions(const struct diagnosis *diagnosis, struct variation start);
struct strings experiment_libraries(const struct diagnosis *diagnosis, struct variation start);
/* experiment_variables for a driver, which is done only once. */
struct strings experiment_driver_variables(const struct diagnosis *diagnosis,
                                           const struct entry *entry);

/* The variables ("NAME=value") for the best CPU target with which a driver that failed on a device
 * passes. Empty if there is none, or if the user has chosen a target. */
struct strings experiment_cpu_target(const struct diagnosis *diagnosis, const struct entry *entry);

/* In late_library.c. A library that a driver opens at run time and does not get; or the path of one
 * that is damaged. False if there is none. */
bool experiment_late_library(const struct diagnosis *diagnosis, const struct entry *entry,
                             const char **name, const char **opener);

#endif
