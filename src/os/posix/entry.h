/* An entry is a name within an open folder. Every change to the disk goes through one, so that root
 * never follows a planted link: one whose owner is another user, and whose target is not that
 * user's. */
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

/* Closes the entry. `done` says whether the system call on it succeeded; if not, errno becomes the
 * error. */
bool entry_close(struct entry *entry, bool done, struct err *e);

/* True for this user, root, and the user who called sudo. */
bool entry_owner_is_trusted(unsigned long id);

#endif
