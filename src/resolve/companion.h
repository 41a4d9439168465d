/* A companion is an add-on that is installed with another, in the same version, as headers are with
 * their loader. */
#ifndef RESOLVE_COMPANION_H
#define RESOLVE_COMPANION_H

#include "resolve/release.h"

/* Returns `requests` with versions filled in. An add-on with no version gets the best one for which
 * the sources also have its companion, or else its own best. A companion with no version gets its
 * add-on's. */
struct request_list companion_match(const struct resolver *resolver,
                                    const struct request_list *requests);

/* The request for that release's companion. Its runtime is NULL if there is no companion, or if the
 * companion is among `requests` already. */
struct request companion_request(const struct catalog *catalog, const struct release *release,
                                 const struct request_list *requests);

/* The warning for a companion that could not be had. */
const char *companion_warning(const struct request *companion, const struct err *e);

#endif
