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
    bool rebuilds_faults; /* let a lock file pin a tree that computes wrongly, to reproduce a job */
};

struct resolver {
    const struct catalog *catalog;
    const struct sources *sources;
    struct fetcher *fetcher;
    struct events *events;
    const struct target *target;
    struct strings roots; /* the roots to search for installed trees; empty when only downloading */
    bool needs_loader;
    bool verify; /* an installed tree counts only if its digests match */
};

/* A tree that must be downloaded has no path yet; see resolve_location. On failure, sets
 * `unavailable` if no source has the runtime, or if this machine cannot run it. */
bool resolve_release(const struct resolver *resolver, const struct request *request,
                     struct tree *out, bool *unavailable, struct err *e);

/* Gives exactly the tree that `entry` wires. False if it is damaged or has a known fault. */
bool resolve_wired(const struct resolver *resolver, const struct runtime *runtime,
                   const struct wired *entry, struct tree *out);

/* Call this after a tree's downloads failed with `e`. True if another try may work. `tree` may then
 * have another source for the same version, or be the installed tree that the download was meant to
 * renew. */
bool resolve_again(const struct resolver *resolver, const struct request *request,
                   struct tree *tree, const struct err *e);

/* The file in which `fetch` pins a version that the catalogue lacks. */
const char *resolve_pin_file(const struct release *release);
const char *resolve_pin_text(const struct release *release);

#endif
