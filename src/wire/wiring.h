/* The record of what is wired. It is written before the changes that it describes, and is all that
 * undoing needs. Each root has one, for job variables; the machine has one, for /etc or the
 * registry. */
#ifndef WIRE_WIRING_H
#define WIRE_WIRING_H

#include "store/receipt.h"

struct wired {
    const char *runtime, *version, *root;
    const char *library;
    const char *loader; /* the loader that its tree can supply, or NULL */
    bool system;
    const char *platform;          /* the name to select it by, or NULL */
    struct strings search_folders; /* Windows: what PATH must have for it */
    struct strings holders;        /* see holders.h */
};
LIST_TYPE(wired_list, const struct wired);

struct wiring {
    struct wired_list drivers;                       /* one for each runtime */
    struct wired_list addons;                        /* the machine has only Level Zero */
    const char *level_zero_loader, *level_zero_name; /* a root; NULL if there is no loader */
    struct strings environments; /* a root: conda prefixes whose drivers are merged too */
    const char *chosen;          /* a root: the runtime that selectors name, or NULL */
    bool loader;                 /* the machine has no loader, so one of the drivers supplies it */
    bool only;                   /* a root: other drivers are hidden */
    const char *earlier;         /* a root: the user's own OCL_ICD_VENDORS, or NULL */
    struct strings
        folders; /* the machine: folders or registry keys that we created, outermost first */
};

struct wired *wired_from(const struct receipt *receipt, bool system);

const char *wired_tree(const struct wired *addon);

const char *wiring_path(const char *root);
/* The root's merged folder, named so that it is not mistaken for one of the user's. */
const char *wiring_vendors(const char *root);

/* A missing file is an empty wiring. */
bool wiring_read(const char *path, struct wiring *out, struct err *e);
/* NULL if there is nothing to record. */
const char *wiring_text(const struct wiring *wiring);

/* Drivers, then add-ons. */
struct wired_list wiring_entries(const struct wiring *wiring);
/* Finds add-ons too. */
const struct wired *wiring_driver(const struct wiring *wiring, const char *runtime);
/* These leave any copy of the struct as it was. */
void wiring_drop(struct wiring *wiring, const char *runtime);
void wiring_put(struct wiring *wiring, const struct wired *driver);

void wiring_put_addon(struct wiring *wiring, const struct wired *addon);

/* The driver that selectors should name, or NULL. */
const struct wired *wiring_chosen(const struct wiring *wiring);

/* The driver whose loader is supplied, or NULL. */
const struct wired *wiring_supplier(const struct wiring *wiring);

#endif
