/* One error shape: functions return false and fill in an `err`; callers add context. */
#ifndef BASE_ERR_H
#define BASE_ERR_H

#include "base/str.h"

enum err_kind { ERR_NONE, ERR_CHECK, ERR_USAGE, ERR_DOWNLOAD, ERR_INTEGRITY, ERR_DISK };

struct err {
    enum err_kind kind;
    const char *message; /* the cause */
    const char *fix;     /* what to do about it, or NULL */
};

/* All three evaluate to false, so that `return err_set(...)` reads naturally. */
#define err_set(e, what, ...)                                                                      \
    err_store(e, (struct err){.kind = (what), .message = str_format(__VA_ARGS__)})
#define err_wrap(e, ...)                                                                           \
    err_store(e,                                                                                   \
              (struct err){(e)->kind, str_format("%s: %s", str_format(__VA_ARGS__), (e)->message), \
                           (e)->fix})
#define err_fix(e, ...) err_store(e, (struct err){(e)->kind, (e)->message, str_format(__VA_ARGS__)})

static inline bool err_store(struct err *e, struct err value)
{
    *e = value;
    return false;
}

#endif
