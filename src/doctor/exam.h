/* The facts of a diagnosis: the program, its loader, every registration of a driver that can be
 * found, and what happened when they were tried. */
#ifndef DOCTOR_EXAM_H
#define DOCTOR_EXAM_H

#include "host/loader.h"
#include "host/subject.h"
#include "probe/stacks.h"

/* One listing, with the compute check on each device. */
struct trial {
    struct listing listing;
    bool passed;                 /* on some device */
    struct outcome failure;      /* else why not; FAULT_NONE if there was just no device */
    const struct device *device; /* that failed, or NULL */
    bool cxx;                    /* it failed only as a C++ program */
};

/* One registration of a driver, whether or not the loader reads it. */
struct entry {
    enum { ENTRY_FILE, ENTRY_VARIABLE, ENTRY_REGISTRY, ENTRY_UNKNOWN } kind;
    const char *place;   /* an .icd file, a variable or a registry key */
    const char *written; /* the library's name, as the loader takes it */
    const char *meant;   /* the same without stray bytes; "" if there is none */
    const char *flaw;    /* those bytes, or what is wrong with a registry value; or NULL */
    const char *blocked; /* the file or folder that this user cannot read, or NULL */
    const char *root;    /* the root of ours that it is in, or NULL */
    bool read;

    const char *library;    /* the file that `meant` leads to, or NULL */
    const char *nearby;     /* with no library: a file of that name elsewhere, or NULL */
    struct process process; /* once it is loaded */
    struct list files;      /* the real paths of all that it loads */
    struct list faults;     /* struct link_fault */
    bool faults_need_cxx;
    struct trial together; /* its share of the loader's listing */
    struct trial alone;
    bool tried_alone;
    struct memo {
        bool known;
        struct list names;
    } * variables; /* what experiment_driver_variables has found */
};

struct exam {
    const struct subject *subject;
    const struct probe *probe;
    const char *wanted; /* the folder of the driver that must work; NULL if any will do */
    struct list env;    /* the changes to our environment that the program gets */
    bool healthy;       /* as far as OpenCL goes */
    bool needs_level_zero, needs_level_zero_driver;
    struct list stacks; /* struct stack */
    bool thorough;      /* experiment even where a rule has an answer */
    struct list roots;  /* ours, and under sudo the caller's */

    struct loader loader; /* its path is NULL if there is none */
    struct trial all;     /* through the loader */
    struct list entries;  /* struct entry */
};

/* Set the fields above `loader`, and give the listing that the check made. */
void exam_take(struct exam *exam, const struct listing *listing);

/* In entries.c. */
void exam_collect_entries(struct exam *exam);

/* Whether the loader lists this entry's library, through this entry or another. */
static inline bool entry_is_listed(const struct entry *entry)
{
    return entry->together.listing.platforms.count;
}

/* What it does with nothing else in the way, as far as that is known. */
static inline const struct trial *entry_own_trial(const struct entry *entry)
{
    return entry->tried_alone ? &entry->alone : &entry->together;
}

/* What the loader gave; else, as when a neighbour has crashed it, what the driver gives alone. */
static inline const struct trial *entry_shown_trial(const struct entry *entry, bool *alone)
{
    *alone = entry->tried_alone && !entry->together.listing.devices.count;
    return *alone ? &entry->alone : &entry->together;
}

#endif
