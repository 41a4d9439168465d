/* Every stage reports its findings here. This module applies --suppress, counts each finding in the
 * job's record, and prints it the first time. */
#ifndef GUEST_LAYER_FINDINGS_H
#define GUEST_LAYER_FINDINGS_H

#include "like/record_format.h"

#include <stdbool.h>

/* like/record_format.h says more of `subject`, `place` and `is_vague`. */
struct finding {
    enum entry_type type;
    enum finding_kind kind;
    const char *subject;  /* a kernel's name, or else a call's */
    const char *position; /* tells it apart from others of its kind; NULL to use the message */
    const char *message;
    const char *place;  /* in the source, or NULL */
    const char *finder; /* the tool that found a fault, for the heading; NULL for --sanitize */
    bool is_vague;
};

/* Records the finding. Returns whether --suppress accepts it. */
bool findings_add(const struct finding *finding);

/* Records a finding with a count of 0, so that a crash handler only has to raise the count. */
struct record_entry *findings_prepare(const struct finding *finding);

/* From now on, this process keeps its faults for findings_print_held instead of printing them. */
void findings_hold(void);
/* Prints `others`, the replay process's lines, and then the faults that were held. It skips a vague
 * fault if `others` names its kernel. Returns whether it printed anything. */
bool findings_print_held(const char *others);

#endif
