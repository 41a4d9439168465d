/* Writing the job's record (like/record_format.h). */
#ifndef GUEST_LAYER_RECORD_H
#define GUEST_LAYER_RECORD_H

#include "like/record_format.h"

#include <stdbool.h>
#include <stddef.h>

/* Returns this process's entry for `head.key`. If there is none, adds one with these texts and a
 * count of 0, and sets `is_new`. An entry stays valid as long as the process. */
struct record_entry *record_find(struct record_entry head, const char *subject, const char *message,
                                 const char *place, bool *is_new);

static inline uint64_t record_count(struct record_entry *entry)
{
    return __atomic_add_fetch(&entry->count, 1, __ATOMIC_RELAXED);
}

/* Records the outcome of a launch that --sanitize chose to replay. `reason` says what the replay
 * left out, or is "". */
void record_replay(const char *kernel, enum replay_outcome outcome, const char *reason);

/* Whether the newest entry is in a file of the record, and not only in memory. */
bool record_is_kept(void);

#endif
