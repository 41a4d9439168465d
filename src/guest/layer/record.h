/* Writing the job's record (like/record_format.h). */
#ifndef GUEST_LAYER_RECORD_H
#define GUEST_LAYER_RECORD_H

#include "like/record_format.h"

#include <stdbool.h>
#include <stddef.h>

/* Gives this process's entry with the key of `head`, which lasts as long as the process. If there
 * is none, it adds one with these texts and a count of 0, and sets `is_new`. */
struct record_entry *record_find(struct record_entry head, const char *subject, const char *message,
                                 const char *place, bool *is_new);

static inline uint64_t record_count(struct record_entry *entry)
{
    return __atomic_add_fetch(&entry->count, 1, __ATOMIC_RELAXED);
}

/* Says what became of a launch that --sanitize chose. `reason` is "" if nothing was left out. */
void record_replay(const char *kernel, enum replay_outcome outcome, const char *reason);

/* Whether the last new entry has reached the disk. */
bool record_is_kept(void);

#endif
