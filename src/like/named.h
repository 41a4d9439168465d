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

/* `word` is a built-in name, FILE, FILE#N, or NO_PROFILE, which gives NULL. If a file's own name
 * ends in #N, that file is used. Fails with ERR_USAGE. */
bool named_profile(const char *word, const struct profile **out, struct err *e);

/* A file or a stored record can describe one of the built-in cards. named_measurements returns that
 * card's measurements, or NULL. named_completed adds the card's properties that `profile` lacks. */
const cJSON *named_measurements(const struct profile *profile);
const struct profile *named_completed(const struct profile *profile);

#endif
