/* The one place for what the stages find. It applies --suppress, counts each finding in the job's
 * record, and prints it the first time. */
#ifndef GUEST_LAYER_FINDINGS_H
#define GUEST_LAYER_FINDINGS_H

#include "like/record_format.h"

#include <stdbool.h>

/* like/record_format.h says more of `subject`, `place` and `is_vague`. */
struct finding {
    enum entry_type type;
    enum finding_kind kind;
    const char *subject;  /* a kernel's name, or else a call's */
    const char *position; /* what tells it from others of its kind; NULL if the message does */
    const char *message;
    const char *place;  /* in the source, or NULL */
    const char *finder; /* of a fault, for its heading; NULL for --sanitize */
    bool is_vague;
};

/* Gives whether --suppress accepts it. */
bool findings_add(const struct finding *finding);

/* Records a finding that has not happened, so that a crash has only to count it. */
struct record_entry *findings_prepare(const struct finding *finding);

/* From now on this process prints no fault until findings_print_held. */
void findings_hold(void);
/* Prints `others`, which are the lines of another process, and then the faults that were held and
 * that those do not explain. Gives whether there was any. */
bool findings_print_held(const char *others);

#endif
