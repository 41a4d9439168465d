/* The one place for what the stages find. It applies --suppress, counts each finding in the job's
 * record, and prints it the first time. */
#ifndef GUEST_LAYER_FINDINGS_H
#define GUEST_LAYER_FINDINGS_H

#include "like/record_format.h"

struct finding {
    enum entry_type type;
    enum finding_kind kind;
    const char *subject;  /* a kernel's name, or else a call's */
    const char *position; /* what tells it from others of its kind; NULL if the message does */
    const char *message;
};

void findings_add(const struct finding *finding);

#endif
