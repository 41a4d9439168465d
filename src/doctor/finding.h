/* From facts to findings. */
#ifndef DOCTOR_FINDING_H
#define DOCTOR_FINDING_H

#include "doctor/diagnosis.h"

enum severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE };

/* The links between a program and a result, in order. */
enum link { AT_PROGRAM, AT_LOADER, AT_ENTRY, AT_LIBRARY, AT_DEVICE };

/* A repair that `doctor --fix` can make safely, and that can be undone. */
struct remedy {
    enum {
        REMEDY_NONE,
        REMEDY_REWRITE,      /* the .icd file `path` must name `value` */
        REMEDY_OPEN_UP,      /* all must be able to read `path` */
        REMEDY_REGISTER,     /* the loader must find the library `value` */
        REMEDY_REFRESH,      /* the root `path` must be wired again */
        REMEDY_HOOK,         /* Python must search its DLL folder */
        REMEDY_JOIN_COPIES,  /* in the folder `path` */
        REMEDY_ALIAS,        /* `path` must be a link to `value` */
        REMEDY_VARIABLE,     /* `value` is "NAME=value" */
        REMEDY_DROP_ENTRIES, /* the damaged ones of the kernel cache `path`, which is the runtime
                                `value`'s */
    } kind;
    const char *path, *value;
};

struct finding {
    const char *id, *subject, *cause, *fix;
    enum severity severity;
    enum link link;
    const struct entry *entry; /* or NULL */
    struct remedy remedy;
    bool tested;      /* repeats have shown that its fix makes the failure go away */
    bool any_runtime; /* it would be the same with every runtime */
    struct strings
        trial_env; /* a rule may leave that trial to the caller: the changes that its fix makes */
};
LIST_TYPE(finding_list, const struct finding);

/* The most important first. If the check has failed, the first is an error. */
struct finding_list doctor_diagnose(const struct diagnosis *diagnosis);

/* Only the findings that can apply though the check has passed. They need no more of a diagnosis
 * than `all`. */
struct finding_list doctor_hazards(const struct diagnosis *diagnosis);

/* For a probe that could not be written: the limit that forbids it, if there is one. */
struct finding_list doctor_without_probe(struct diagnosis *diagnosis, const struct err *failure);

const char *severity_name(enum severity severity);

/* Every id that a finding can have. */
struct strings doctor_ids(void);

#endif
