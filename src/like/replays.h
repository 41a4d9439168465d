/* Waiting for a record's replays, which go on after the program has ended. */
#ifndef LIKE_REPLAYS_H
#define LIKE_REPLAYS_H

#include "base/events.h"

enum { REPLAY_PATIENCE = 120 }; /* seconds */

/* Waits for the replays of the record and of its nested records. It gives up if none ends for
 * `patience` seconds, or at an interrupt. Returns how many were not done. */
size_t replays_wait(const char *record, double patience, struct events *events);
/* The warning that `count` replays were not done. */
const char *replays_describe_undone(size_t count);

#endif
