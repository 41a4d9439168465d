/* Decides where a release's packages come from: --from, else the packager's default indexes, else
 * the machine's own clients. With --from, nothing else is asked. Each such source or client is a
 * route. A route that has failed is not tried again. */
#ifndef FETCH_FIND_FETCHER_H
#define FETCH_FIND_FETCHER_H

#include "fetch/find/client.h"
#include "fetch/find/source.h"
#include "fetch/get/download.h"

struct fetcher {
    struct network network;
    struct source_list from;
    bool offline;
    const char *cache; /* a folder that is asked first, and keeps what is downloaded; or NULL */
    const char *scratch;
    struct client *clients[ORIGIN_ARCHIVE];
    struct source_list *defaults[ORIGIN_ARCHIVE];
};

/* An offer: the downloads that give a release, and where each comes from. */
struct offer {
    const struct release *release;
    struct download_list downloads;
    struct client *client; /* the last client that was asked, or the one that failed */
    const char *via;
    bool cached;
    const char *lacking; /* with no downloads: the first file that a source did not have */
    struct err failure;  /* the error of the first route that failed */
};

bool fetcher_init(struct fetcher *fetcher, const struct strings *from, bool offline, double timeout,
                  struct events *events, struct err *e);
void fetcher_release(struct fetcher *fetcher);

/* Leaves the offer with no downloads if no route has the release. `present` lists libraries that
 * the machine has; a package that only supplies one of them may be missing. */
bool fetcher_offer(struct fetcher *fetcher, const struct release *release,
                   const struct strings *present, struct offer *offer, struct err *e);
/* Fills in the offer for its release if the cache has all of it. */
bool fetcher_offer_cached(const struct fetcher *fetcher, const struct strings *present,
                          struct offer *offer);
void offer_add(struct offer *offer, const struct package *package, const char *location);
void offer_announce(const struct offer *offer, struct events *events);
/* Gives a client its folder, in the scratch folder. */
bool fetcher_give_folder(struct fetcher *fetcher, struct client *client, struct err *e);

/* Call these after an offer's downloads failed with `e`. offer_refresh is true if a digest was
 * wrong, and the same offer should be tried again past any HTTP cache. offer_drop_route is true if
 * a new offer may work: it has marked the route as failed, or refreshed apt's lists. */
bool offer_refresh(struct offer *offer, struct events *events, const struct err *e);
bool offer_drop_route(const struct offer *offer, const struct err *e);

/* Pins a version that the catalogue lacks, with the index's digests. Empty if it has none.
 * Fails with ERR_DOWNLOAD if a channel has it, but its dependencies cannot be solved. */
bool fetcher_resolve(struct fetcher *fetcher, const struct lookup *lookup,
                     struct package_list *packages, struct err *e);

/* The text of the first file of that name in --from, or NULL. */
bool fetcher_read(struct fetcher *fetcher, const char *file, const char **text, struct err *e);

/* Says why no route has `what`. */
bool fetcher_explain(const struct fetcher *fetcher, const char *what, const char *lacking,
                     struct err *e);

#endif
