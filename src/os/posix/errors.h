#ifndef OS_POSIX_ERRORS_H
#define OS_POSIX_ERRORS_H

#include "base/err.h"

#include <errno.h>
#include <string.h>

/* "cannot ACTION PATH: reason", from errno. */
static inline bool fail_errno(struct err *e, const char *action, const char *path)
{
    int code = errno;
    err_set(e, ERR_DISK, "cannot %s %s: %s", action, path, strerror(code));
    if (code == ENOSPC || code == EDQUOT)
        err_fix(e, "free some space there; a runtime needs about 500 MB");
    if (code == EFBIG) {
        err_set(e, ERR_DISK, "%s for the file system, or for RLIMIT_FSIZE (ulimit -f)", e->message);
        err_fix(e, "raise that limit, as with `ulimit -f unlimited`");
    }
    return false;
}

#endif
