/* A name in an open folder. Every change to the disk goes through one, so that root never follows
 * a link that another user has planted: one of theirs, to something that is not theirs. */
#ifndef OS_POSIX_ENTRY_H
#define OS_POSIX_ENTRY_H

#include "base/err.h"

struct entry {
    int folder;
    const char *name;
    const char *path, *action; /* for messages */
};

/* On failure errno is set too. `action` is a verb for the message. */
bool entry_open(const char *path, const char *action, struct entry *out, struct err *e);

/* Closes it, and makes an error of errno unless the call on it was `done`. */
bool entry_close(struct entry *entry, bool done, struct err *e);

/* This user, root, or the user who called sudo. */
bool entry_owner_is_trusted(unsigned long id);

#endif
