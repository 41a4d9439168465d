/* The record of what is wired. It is written before the changes that it describes, and is all that
 * undoing them needs. Each root has one, for its variables. The machine has one, for /etc or the
 * registry. */
#ifndef STORE_WIRING_H
#define STORE_WIRING_H

#include "catalog/catalog.h"
#include "catalog/selectors.h"
#include "like/profile.h"
#include "store/receipt.h"

/* A root's merged folder, named so that it is not mistaken for one of the user's. */
#define MERGED_FOLDER "merged-vendors"
#define LINK_OPTIONS_FILE "ocl-setup-link-options.cfg"

/* One wired runtime or add-on. */
struct wired {
    const char *runtime, *version, *root;
    const char *library;
    const char *loader; /* the loader that its tree can supply, or NULL */
    bool system;
    const char *platform;          /* the name to select it by, or NULL */
    struct strings search_folders; /* Windows: what PATH must have for it */
    struct strings holders;        /* the CI jobs that use it; see plan/holders.h */
    struct strings variables;      /* "NAME=value": what it needs to show its device */
    const char *programs;          /* an add-on's folder that joins PATH, or NULL */
    const char *brought_by;     /* the add-on that it came for, unasked, and goes with; or NULL */
    const char *kernel_cache;   /* the folder of --kernel-cache, or NULL */
    const struct profile *like; /* the GPU that it imitates, or NULL */
    const char *layer;          /* what loaders are then given in its place */
    bool sanitizes;
    const char *simulator;            /* the driver that its layer replays launches on, or NULL */
    const struct runtime *traits;     /* not stored; NULL if the catalogue lacks it */
    struct strings advised_variables; /* not stored: the trait of that name */
    const char *platform_version;     /* likewise */
    const char *real;                 /* not stored: the file that `library` leads to, or NULL */
};
LIST_TYPE(wired_list, const struct wired);

static inline struct selected wired_selected(const struct wired *driver)
{
    return (struct selected){driver->platform, driver->platform_version, driver->like};
}

/* The library that loaders are given. */
static inline const char *wired_exposed(const struct wired *driver)
{
    return driver->layer ? driver->layer : driver->library;
}

struct wiring {
    struct wired_list drivers; /* one for each runtime */
    struct wired_list addons;  /* the machine's record has only Level Zero */
    struct strings preferred;  /* names of runtimes, the one that was installed last first */
    bool loader;               /* the machine has no loader, so one of the drivers supplies it */

    /* Only in a root's record */
    bool only;                   /* other drivers are hidden */
    const char *earlier;         /* the user's own OCL_ICD_VENDORS, or NULL */
    struct strings environments; /* conda prefixes whose drivers are merged too */
    struct strings merged_roots; /* other roots whose drivers are merged too */
    const char *level_zero_loader, *level_zero_name; /* NULL if there is no loader */
    /* The libraries that had system wiring at this root's last install. Any other came later. */
    struct strings older_system;
    bool knows_older_system; /* false in a record that has no such list */

    /* Only in the machine's record: folders or registry keys that we created, outermost first */
    struct strings folders;
};

bool wiring_parse(const char *text, struct wiring *out, struct err *e);

/* A missing file is an empty wiring. */
bool wiring_read(const char *path, struct wiring *out, struct err *e);

/* Whether it cannot be read because it is empty, zeroed or cut short, so it may be replaced. */
bool wiring_is_torn(const char *path);

/* The rest of this file only computes. */

const char *wiring_path(const char *root);
const char *wiring_vendors(const char *root);

/* NULL if there is nothing to record. */
const char *wiring_text(const struct wiring *wiring);

/* Drivers, then add-ons. */
struct wired_list wiring_entries(const struct wiring *wiring);

/* A driver or an add-on, or NULL. */
const struct wired *wiring_find(const struct wiring *wiring, const char *runtime);

/* The add-on whose Level Zero loader programs get, or NULL. */
const struct wired *wiring_level_zero(const struct wiring *wiring);

/* These leave any copy of the struct as it was. */
void wiring_drop(struct wiring *wiring, const char *runtime);
void wiring_put(struct wiring *wiring, const struct wired *driver);
void wiring_put_addon(struct wiring *wiring, const struct wired *addon);
void wiring_prefer(struct wiring *wiring, const struct strings *runtimes);

/* The driver that was installed last, or NULL. Of several in one install, the first one named. */
const struct wired *wiring_main(const struct wiring *wiring);

/* The driver whose loader is supplied, or NULL. */
const struct wired *wiring_supplier(const struct wiring *wiring);

/* Those that loaders are given. */
struct strings wired_libraries(const struct wired_list *entries);
const char *wired_id(const struct wired *entry);
/* In its root, unless it was diverted. */
const char *wired_tree(const struct wired *entry);

#endif
