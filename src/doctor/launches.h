/* Counting the kernels that a command launches, on whichever drivers its loader finds. */
#ifndef DOCTOR_LAUNCHES_H
#define DOCTOR_LAUNCHES_H

#include "doctor/diagnosis.h"

enum { LAUNCHES_UNKNOWN = -1 };

struct counting {
    const char *folder;
    struct strings env; /* further changes, which put a layer before each driver */
    bool has_gaps;      /* some driver has no layer */
};

/* Prepares one run that has the changes `env`. It writes only in `folder`, which must be new. */
struct counting launches_prepare(const struct diagnosis *diagnosis, const struct strings *env,
                                 const char *folder);
/* After that run: how many it launched, or LAUNCHES_UNKNOWN. */
long long launches_counted(const struct counting *counting);

#endif
