/* Which scope and root an install gets. */
#ifndef WIRE_SCOPE_H
#define WIRE_SCOPE_H

#include "base/err.h"
#include "base/target.h"
#include "host/job.h"

enum scope { SCOPE_AUTO, SCOPE_SYSTEM, SCOPE_JOB };

struct scope_facts {
    enum scope wanted;
    enum privilege privilege;
    const char *folder;      /* that system scope would point into */
    const char *unsafe_part; /* a part of it that other users can write, or NULL */
    const struct target *target;
};

/* `warning` is set when an unsafe root changed the choice, or could not. */
bool scope_decide(const struct scope_facts *facts, bool *system, const char **warning,
                  struct err *e);

#endif
