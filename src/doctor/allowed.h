/* The variables that an experiment may change: OpenCL's, its runtimes' and the dynamic linker's.
 * Experiments run the user's code, and a script that loses a variable of its own can do harm, as
 * `rm -rf "project/$BUILD_DIR"` does. */
#ifndef DOCTOR_ALLOWED_H
#define DOCTOR_ALLOWED_H

#include "doctor/diagnosis.h"

bool allowed_to_change(const struct diagnosis *diagnosis, const char *name);

/* The names that a search may unset, in our environment as changed by `env`. */
struct removable {
    struct strings settings; /* programs usually work with all of these unset */
    struct strings paths;    /* a working set-up often needs these, so unset one at a time */
};
struct removable allowed_to_remove(const struct diagnosis *diagnosis, const struct strings *env);

#endif
