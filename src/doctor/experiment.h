/* Changing one thing at a time, to see what makes the difference. */
#ifndef DOCTOR_EXPERIMENT_H
#define DOCTOR_EXPERIMENT_H

#include "doctor/diagnosis.h"

/* Sums up a listing whose devices have been tested. */
struct trial trial_of(const struct listing *listing);

/* One driver with no loader. `beside` is another to load with it and `change` one more change to
 * the environment; either may be NULL. */
struct trial experiment_alone(const struct diagnosis *diagnosis, const char *library,
                              const char *beside, const char *change);

/* The program with another loader, or one more change; either may be NULL. */
struct trial experiment_loader(const struct diagnosis *diagnosis, const char *loader,
                               const char *change);

/* The fewest variables without which a driver passes alone, or the loader gives a working device.
 * Empty if no variable causes the failure. */
struct strings experiment_driver_variables(const struct diagnosis *diagnosis,
                                           const struct entry *entry);
struct strings experiment_loader_variables(const struct diagnosis *diagnosis);

/* The variables ("NAME=value") for the best CPU target with which a driver that failed on a device
 * passes. Empty if there is none, or if the user has chosen a target. */
struct strings experiment_cpu_target(const struct diagnosis *diagnosis, const struct entry *entry);

/* A library that a driver opens at run time and does not get. False if there is none. */
bool experiment_late_library(const struct diagnosis *diagnosis, const struct entry *entry,
                             const char **name, const char **opener);

#endif
