/* Gets the packages of an offer. Where clients download them, each is taken as soon as it is whole,
 * and a client is stopped once it has nothing more to give. */
#ifndef FETCH_COLLECT_H
#define FETCH_COLLECT_H

#include "fetch/fetcher.h"

/* As download_all. */
bool collect_offer(struct fetcher *fetcher, struct offer *offer, bool by_span, download_sink *sink,
                   void *context, struct err *e);

#endif
