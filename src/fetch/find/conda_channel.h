/* Pins a version that the catalogue lacks, from a conda channel's own list of packages. */
#ifndef FETCH_FIND_CONDA_CHANNEL_H
#define FETCH_FIND_CONDA_CHANNEL_H

#include "fetch/find/source.h"

/* The list is downloaded once, to a file in the folder `*scratch`, which is created if it is NULL.
 * Sets `unsolved` if the channel has the version but our solver cannot meet its dependencies. */
bool conda_channel_resolve(struct source *source, const char **scratch, const struct lookup *lookup,
                           struct package_list *packages, struct err *unsolved, struct err *e);

#endif
