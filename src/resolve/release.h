/* From a request such as `NAME@2025` to one release: installed already, or on offer from some
 * source. Like all of resolve/, it reads the disk and asks sources, and changes nothing. */
#ifndef RESOLVE_RELEASE_H
#define RESOLVE_RELEASE_H

#include "plan/place.h"

/* Where packages may come from. */
struct sources {
    struct strings from;
    struct strings urls, digests; /* of archives, in pairs */
    const char *cache;            /* or NULL */
    bool offline;
    double timeout;       /* for all downloads together */
    bool rebuilds_faults; /* a lock may pin a tree that computes wrongly, to reproduce that */
};

struct resolver {
    const struct catalog *catalog;
    const struct sources *sources;
    struct fetcher *fetcher;
    struct events *events;
    const struct target *target;
    struct strings roots; /* where an installed tree counts; empty when only downloading */
    bool needs_loader;
    bool verify; /* an installed tree counts only if its digests match */
};

/* An offered tree has no place yet; see resolve_location. After a failure, `unavailable` says that
 * no source has the runtime, or that this machine cannot run it. */
bool resolve_release(const struct resolver *resolver, const struct request *request,
                     struct tree *out, bool *unavailable, struct err *e);

/* The very tree that is wired, if it is still intact and has no known fault. */
bool resolve_wired(const struct resolver *resolver, const struct runtime *runtime,
                   const struct wired *entry, struct tree *out);

/* After `e` ended a tree's downloads: true if they are worth another try, for which the tree may
 * now take another route to the same version, or be the installed one that it was to renew. */
bool resolve_again(const struct resolver *resolver, const struct request *request,
                   struct tree *tree, const struct err *e);

/* The file in which `fetch` pins a version that the catalogue lacks. */
const char *resolve_pin_file(const struct release *release);
const char *resolve_pin_text(const struct release *release);

#endif
