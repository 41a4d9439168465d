/* The profiles that a user can name: those that are built in, and files. */
#ifndef LIKE_NAMED_H
#define LIKE_NAMED_H

#include "like/profile.h"

struct builtin_profile {
    const char *name;
    const char *origin; /* where its values come from */
    const struct profile *profile;
    const cJSON *measured; /* what the card does beyond what it reports, or NULL */
};
LIST_TYPE(builtin_profile_list, const struct builtin_profile);

struct builtin_profile_list named_builtins(void);

/* `word` is a built-in name, FILE, FILE#N, or NO_PROFILE, which gives NULL. Fails with ERR_USAGE.
 * A file whose own name ends in #N comes first. */
bool named_profile(const char *word, const struct profile **out, struct err *e);

/* A file or a stored record can describe a built-in card. It then gets that card's measurements,
 * or else NULL; and the properties that it lacks. */
const cJSON *named_measurements(const struct profile *profile);
const struct profile *named_completed(const struct profile *profile);

#endif
