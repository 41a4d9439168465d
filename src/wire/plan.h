/* From records to the files and variables that they call for. Planning only reads. */
#ifndef WIRE_PLAN_H
#define WIRE_PLAN_H

#include "wire/wiring.h"

struct change {
    enum {
        CHANGE_WRITE,
        CHANGE_LINK,
        CHANGE_REMOVE,
        CHANGE_REMOVE_IF_EMPTY,
        CHANGE_LDCONFIG,
        CHANGE_COPY,
        CHANGE_REGISTER,
        CHANGE_UNREGISTER,
        CHANGE_REMOVE_KEY_IF_EMPTY,
    } kind;
    const char *path;    /* or a registry key */
    const char *content; /* a file's text, a link's or copy's source, or a registry value's name */
    bool record;         /* our own bookkeeping */
};
LIST_TYPE(change_list, const struct change);

/* The changes, in order, that take /etc or the registry from `before` to `after`. */
struct change_list plan_system(const struct wiring *before, const struct wiring *after);

/* The same for the registry with another record. What `kept` has wired is never unregistered. */
struct change_list plan_registry(const char *record_path, const struct wiring *before,
                                 const struct wiring *after, const struct wiring *kept);

/* The changes that give a root its merged vendors folder and its loader folder, given the
 * machine's wiring. `variables` gets "NAME=value" for each variable that a job should set. */
struct change_list plan_root(const char *root, const struct wiring *wiring,
                             const struct wiring *system, struct strings *variables);

/* What to remember of the caller's OCL_ICD_VENDORS, which may be the value that we gave it. */
const char *plan_earlier_vendors(const char *root, const struct wiring *wiring);

/* The machine's own ICD loader, not counting any that we supply; or NULL. */
const char *plan_host_loader(bool system);

/* False if LD_LIBRARY_PATH picks the loader, which may then read a folder of its own. */
bool plan_loader_is_systems(void);

/* Where a root keeps other names for the Level Zero loader. */
const char *plan_level_zero_folder(const char *root);

#endif
