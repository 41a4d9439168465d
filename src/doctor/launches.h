/* Counting the kernels that a command launches, or sanitizing them, on whichever drivers its loader
 * finds. */
#ifndef DOCTOR_LAUNCHES_H
#define DOCTOR_LAUNCHES_H

#include "doctor/diagnosis.h"
#include "like/layer.h"

enum { LAUNCHES_UNKNOWN = -1 };

struct counting {
    const char *folder;
    struct strings env; /* further changes, which put a layer before each driver */
    bool has_gaps;      /* some driver has no layer */
    const struct layer *sanitizer;
    const struct catalog *catalog;
};

/* Prepares one run whose environment has the changes `env`. It writes only in `folder`, which must
 * be new. Unless `sanitizer` is NULL, the runtimes that we can install get layers with its
 * settings. */
struct counting launches_prepare(const struct diagnosis *diagnosis, const struct strings *env,
                                 const char *folder, const struct layer *sanitizer);
/* After that run: how many kernels it launched, or LAUNCHES_UNKNOWN. */
long long launches_counted(const struct counting *counting);

#endif
