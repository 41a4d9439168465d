/* Changing one thing at a time, to see what makes the difference. */
#ifndef DOCTOR_EXPERIMENT_H
#define DOCTOR_EXPERIMENT_H

#include "doctor/diagnosis.h"

/* How one run of the check differs from the one that failed. A zeroed field changes nothing. */
struct variation {
    const char *driver;        /* call this driver directly, with no loader */
    const char *beside;        /* load this driver too, before `driver` */
    const char *loader;        /* in place of the program's */
    const char *registered;    /* the only driver that the loader is told of */
    const struct stack *stack; /* test this stack instead of running the check */
    struct strings env;        /* "NAME=value", or a name alone to unset that variable */
    struct strings reset;      /* conditions to reset to their usual values */
    struct strings unloaded;   /* the program's libraries, or a stack's imports, to leave out */
    bool imports_last, fresh_python_cache;
    bool listing_suffices; /* skip the kernels, since the fault is that no device is listed */
};

/* Sums up a listing whose devices have been tested. */
struct trial trial_of(const struct listing *listing);

struct trial experiment_run(const struct diagnosis *diagnosis, const struct variation *variation);
/* Whether a device or the stack then works. With an entry, it must be a device of that driver. */
bool experiment_passes(const struct diagnosis *diagnosis, const struct variation *variation,
                       const struct entry *entry);
/* Whether `after` passes and `before` fails every time that they are repeated. */
bool experiment_differs(const struct diagnosis *diagnosis, const struct variation *before,
                        const struct variation *after, const struct entry *entry);
/* Whether a fix counts as tested: kernels compute with it, and repeated runs pass with it and fail
 * without it. */
bool experiment_confirms(const struct diagnosis *diagnosis, const struct variation *fix,
                         const struct entry *entry);
/* A variation that just repeats a driver's failure, or the loader's if `entry` is NULL. */
struct variation experiment_start(const struct diagnosis *diagnosis, const struct entry *entry);

/* The fewest variables, conditions or libraries whose removal makes `start` pass, as judged by
 * experiment_confirms. Empty if none of them causes the failure. */
struct strings experiment_variables(const struct diagnosis *diagnosis, struct variation start);
struct strings experiment_conditions(const struct diagnosis *diagnosis, struct variation start);
struct strings experiment_libraries(const struct diagnosis *diagnosis, struct variation start);
/* experiment_variables for a driver. The result is cached in the entry. */
struct strings experiment_driver_variables(const struct diagnosis *diagnosis,
                                           const struct entry *entry);

/* For a driver whose device has failed: the variables ("NAME=value") for the best CPU target with
 * which it passes. Empty if there is none, or if the user has chosen a target. */
struct strings experiment_cpu_target(const struct diagnosis *diagnosis, const struct entry *entry);

/* In late_library.c. Finds a library that a driver opens at run time, and that is missing or
 * damaged. `name` gets the missing library's name, or the damaged one's path. False if there is
 * none. */
bool experiment_late_library(const struct diagnosis *diagnosis, const struct entry *entry,
                             const char **name, const char **opener);

#endif
