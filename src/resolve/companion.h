/* An add-on and its companion, such as a loader and its headers, are of one version. */
#ifndef RESOLVE_COMPANION_H
#define RESOLVE_COMPANION_H

#include "resolve/release.h"

/* The same requests, in which an add-on with no version has the best one that the sources have
 * together with its companion, if there is one. A companion with no version gets its add-on's. */
struct request_list companion_match(const struct resolver *resolver,
                                    const struct request_list *requests);

/* What to ask for beside that release. Its runtime is NULL if there is no companion, or if that is
 * among `requests` already. */
struct request companion_request(const struct catalog *catalog, const struct release *release,
                                 const struct request_list *requests);

/* The warning for a companion that could not be had. */
const char *companion_warning(const struct request *companion, const struct err *e);

#endif
