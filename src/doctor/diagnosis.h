/* What doctor's rules work from: the program, its loader, every registration of a driver that can
 * be found, and the result of trying each. */
#ifndef DOCTOR_DIAGNOSIS_H
#define DOCTOR_DIAGNOSIS_H

#include "host/loader.h"
#include "host/subject.h"
#include "probe/stacks.h"

/* The result of listing the devices once, and running the compute check on each. */
struct trial {
    struct listing listing;
    bool passed;                 /* on some device */
    struct outcome failure;      /* if not, why; FAULT_NONE if there was just no device */
    const struct device *device; /* that failed, or NULL */
    bool cxx;                    /* it failed only as a C++ program */
};

/* One registration of a driver, whether or not the loader reads it. */
struct entry {
    enum { ENTRY_FILE, ENTRY_VARIABLE, ENTRY_REGISTRY, ENTRY_UNKNOWN } kind;
    const char *place;   /* an .icd file, a variable or a registry key */
    const char *written; /* the library's name, as the loader takes it */
    const char *meant;   /* the same without stray bytes; "" if there is none */
    const char *flaw;    /* describes the stray bytes, or a registry value's fault; or NULL */
    const char *blocked; /* the file or folder that this user cannot read, or NULL */
    const char *root;    /* our root that it belongs to, or NULL */
    bool read;

    const char *library;    /* the file that `meant` leads to, or NULL */
    const char *nearby;     /* if `library` is NULL: a file of that name elsewhere, or NULL */
    struct process process; /* a model of the program with this driver loaded */
    struct strings files;   /* the real paths of all that it loads */
    struct link_fault_list faults;
    bool faults_need_cxx;
    struct trial together; /* its platforms and devices in the loader's listing */
    struct trial alone;
    bool tried_alone;
    struct memo {
        bool known;
        struct strings names;
    } * variables; /* what experiment_driver_variables has found */
};
LIST_TYPE(entry_list, struct entry);

struct diagnosis {
    const struct subject *subject;
    const struct probe *probe;
    const struct probe *interpreter; /* for the stacks that run in Python itself */
    const char *wanted;       /* the folder of the driver that must work; NULL if any will do */
    struct strings env;       /* the changes to our environment that the program gets */
    bool healthy;             /* OpenCL works; a stack may still have failed */
    bool only_first_is_wrong; /* what was asked for works, but the first device miscalculates */
    bool needs_level_zero, needs_level_zero_driver;
    bool needs_level_zero_device; /* the device of our Level Zero driver */
    struct stack_list stacks;
    bool thorough;          /* experiment even where a rule has an answer */
    struct strings roots;   /* our roots, and under sudo the caller's too */
    struct strings command; /* the arguments that ocl-setup was run with */

    struct loader loader; /* its path is NULL if there is none */
    struct trial all;     /* through the loader */
    struct entry_list entries;
};

/* Fills in `loader` and the fields below it. The caller sets the others, and passes the listing
 * that the check made. */
void diagnosis_gather(struct diagnosis *diagnosis, const struct listing *listing);

/* In entries.c. */
void diagnosis_collect_entries(struct diagnosis *diagnosis);

/* Whether the loader lists this entry's library, through this entry or another. */
static inline bool entry_is_listed(const struct entry *entry)
{
    return entry->together.listing.platforms.count;
}

/* The driver's result on its own if it was tried alone, else its result through the loader. */
static inline const struct trial *entry_own_trial(const struct entry *entry)
{
    return entry->tried_alone ? &entry->alone : &entry->together;
}

/* The result to show: the one through the loader, unless that has no device (another driver may
 * have crashed the process) and the driver was tried alone. */
static inline const struct trial *entry_shown_trial(const struct entry *entry, bool *alone)
{
    *alone = entry->tried_alone && !entry->together.listing.devices.count;
    return *alone ? &entry->alone : &entry->together;
}

#endif
