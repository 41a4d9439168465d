/* Gets the packages of an offer. If a client such as pip downloads them, each is used as soon as it
 * is complete, and the client is stopped once all have arrived. */
#ifndef FETCH_GET_COLLECT_H
#define FETCH_GET_COLLECT_H

#include "fetch/find/fetcher.h"

/* Runs the offer's client, which must be its only source, and returns whether every package
 * arrived. Nothing is verified yet. The files are left at the top of the scratch folder, where
 * collect_offer finds them. */
bool collect_from_client(struct fetcher *fetcher, const struct offer *offer);

/* Runs the clients, and passes the packages to `sink` as download_all does. */
bool collect_offer(struct fetcher *fetcher, struct offer *offer, bool by_span, download_sink *sink,
                   void *context, struct err *e);

#endif
