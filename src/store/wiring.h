/* A wiring record lists what is wired. It is written before the changes that it describes, and
 * holds all that is needed to undo them. Each root has a record, for the wiring that its variables
 * give. The machine has one too, for the wiring in /etc or the registry. */
#ifndef STORE_WIRING_H
#define STORE_WIRING_H

#include "catalog/catalog.h"
#include "catalog/selectors.h"
#include "like/profile.h"
#include "store/receipt.h"

/* A root's merged folder, which OCL_ICD_VENDORS points to. It has .icd files for our drivers and
 * for those that were visible before. Its name tells it apart from a folder of the user's. */
#define MERGED_FOLDER "merged-vendors"
#define LINK_OPTIONS_FILE "ocl-setup-link-options.cfg"

/* One wired runtime or add-on. */
struct wired {
    const char *runtime, *version, *root;
    const char *library;
    const char *loader; /* the loader that its tree can supply, or NULL */
    bool system;
    const char *platform;          /* the name to select it by, or NULL */
    struct strings search_folders; /* Windows: the folders that it needs on PATH */
    struct strings holders;        /* the CI jobs that use it; see plan/holders.h */
    struct strings variables;      /* "NAME=value": what it needs to show its device */
    const char *programs;          /* an add-on's folder that joins PATH, or NULL */
    const char *brought_by;     /* the add-on that installed it unasked, and removes it; or NULL */
    const char *kernel_cache;   /* the folder of --kernel-cache, or NULL */
    const struct profile *like; /* the GPU that it imitates, or NULL */
    const char *layer;          /* the layer that loaders get instead of `library`, or NULL */
    bool sanitizes;
    const char *simulator;            /* the driver that its layer replays launches on, or NULL */
    const struct runtime *traits;     /* not stored; NULL if the catalogue lacks it */
    struct strings advised_variables; /* not stored: the trait of that name */
    const char *platform_version;     /* not stored: the trait of that name */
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
    struct wired_list addons;  /* in the machine's record, only Level Zero */
    struct strings preferred;  /* names of runtimes, the most recently installed first */
    bool loader;               /* the machine has no loader, so one of the drivers supplies it */

    /* Only in a root's record */
    bool only;                   /* other drivers are hidden */
    const char *earlier;         /* the user's own OCL_ICD_VENDORS, or NULL */
    struct strings environments; /* conda prefixes whose drivers are merged too */
    struct strings merged_roots; /* other roots whose drivers are merged too */
    const char *level_zero_loader, *level_zero_name; /* NULL if there is no loader */
    /* The drivers that had system wiring at the last install into this root. Any other system
     * driver is newer than this root's wiring. */
    struct strings older_system;
    bool knows_older_system; /* false in a record that has no such list */

    /* Only in the machine's record: folders or registry keys that we created, outermost first */
    struct strings folders;
};

bool wiring_parse(const char *text, struct wiring *out, struct err *e);

/* A missing file is an empty wiring. */
bool wiring_read(const char *path, struct wiring *out, struct err *e);

/* Whether the record is torn: empty, zeroed or cut short. Such a file may be replaced. */
bool wiring_is_torn(const char *path);

/* The functions below read no file. */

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

/* These build new lists, so a copy of the struct that was made earlier does not change. */
void wiring_drop(struct wiring *wiring, const char *runtime);
void wiring_put(struct wiring *wiring, const struct wired *driver);
void wiring_put_addon(struct wiring *wiring, const struct wired *addon);
void wiring_prefer(struct wiring *wiring, const struct strings *runtimes);

/* The main runtime: the one that was installed last, or NULL. If one install named several, the
 * first of those. */
const struct wired *wiring_main(const struct wiring *wiring);

/* If the machine has no loader: the driver whose tree supplies one. Else NULL. */
const struct wired *wiring_supplier(const struct wiring *wiring);

/* For each entry, the library that loaders are given. */
struct strings wired_libraries(const struct wired_list *entries);
const char *wired_id(const struct wired *entry);
/* The entry's tree, which is in its root unless it was diverted (store/receipt.h). */
const char *wired_tree(const struct wired *entry);

#endif
