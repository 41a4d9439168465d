/* From facts to findings. */
#ifndef DOCTOR_FINDING_H
#define DOCTOR_FINDING_H

#include "doctor/diagnosis.h"

enum severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE };

/* The links of the chain from a program to a device, in order. */
enum link { AT_PROGRAM, AT_LOADER, AT_ENTRY, AT_LIBRARY, AT_DEVICE };

/* A repair that `doctor --fix` can make safely, and that can be undone. */
struct remedy {
    enum {
        REMEDY_NONE,
        REMEDY_REWRITE,      /* make the .icd file `path` name `value` */
        REMEDY_OPEN_UP,      /* make `path` readable by everyone */
        REMEDY_REGISTER,     /* register the library `value` with the loader */
        REMEDY_REFRESH,      /* wire the root `path` again */
        REMEDY_HOOK,         /* make Python search its DLL folder */
        REMEDY_JOIN_COPIES,  /* turn copies of libraries in the folder `path` into links */
        REMEDY_ALIAS,        /* make `path` a link to `value` */
        REMEDY_VARIABLE,     /* set `value`, which is "NAME=value" */
        REMEDY_DROP_ENTRIES, /* drop damaged entries from runtime `value`'s cache `path` */
    } kind;
    const char *path, *value;
};

struct finding {
    const char *id, *subject, *cause, *fix;
    enum severity severity;
    enum link link;
    const struct entry *entry; /* or NULL */
    struct remedy remedy;
    bool tested;              /* repeats have shown that its fix makes the failure go away */
    bool any_runtime;         /* it would be the same with every runtime */
    struct strings trial_env; /* the variables that the fix changes, for the caller to test */
};
LIST_TYPE(finding_list, const struct finding);

/* The most important first. If the check has failed, the first is an error. */
struct finding_list doctor_diagnose(const struct diagnosis *diagnosis);

/* Only the findings that can apply even though the check has passed. Of the fields that
 * diagnosis_gather fills in, they need only `all`. */
struct finding_list doctor_hazards(const struct diagnosis *diagnosis);

/* For when the probe could not be written to disk: the resource limit to blame, if there is one. */
struct finding_list doctor_without_probe(struct diagnosis *diagnosis, const struct err *failure);

const char *severity_name(enum severity severity);

/* Every id that a finding can have. */
struct strings doctor_ids(void);

#endif
