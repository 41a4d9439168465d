/* Waiting for a record's replays, which go on after the program has ended. */
#ifndef LIKE_REPLAYS_H
#define LIKE_REPLAYS_H

#include "base/events.h"

enum { REPLAY_PATIENCE = 120 }; /* seconds */

/* Waits until no replay of the record, or of those inside, can end any more. It gives up after
 * `patience` seconds in which none has ended, and at an interrupt. Gives how many were not done. */
size_t replays_wait(const char *record, double patience, struct events *events);
/* A warning for that number. */
const char *replays_describe_undone(size_t count);

#endif
