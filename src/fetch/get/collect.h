/* Gets the packages of an offer. Where clients download them, each is taken as soon as it is whole,
 * and a client is stopped once it has nothing more to give. */
#ifndef FETCH_GET_COLLECT_H
#define FETCH_GET_COLLECT_H

#include "fetch/find/fetcher.h"

/* Only runs the offer's one client, and gives whether all has come. Nothing is verified yet. The
 * files lie at the top of the scratch folder, where collect_offer takes them from. */
bool collect_from_client(struct fetcher *fetcher, const struct offer *offer);

/* As download_all. */
bool collect_offer(struct fetcher *fetcher, struct offer *offer, bool by_span, download_sink *sink,
                   void *context, struct err *e);

#endif
