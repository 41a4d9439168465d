/* The profiles that a user can name: those that are built in, and files. */
#ifndef LIKE_NAMED_H
#define LIKE_NAMED_H

#include "like/profile.h"

struct builtin_profile {
    const char *name;
    const char *origin; /* where its values come from */
    const struct profile *profile;
};
LIST_TYPE(builtin_profile_list, const struct builtin_profile);

struct builtin_profile_list named_builtins(void);

/* `word` is a built-in name, a file, or NO_PROFILE, which gives NULL. Fails with ERR_USAGE. */
bool named_profile(const char *word, const struct profile **out, struct err *e);

#endif
