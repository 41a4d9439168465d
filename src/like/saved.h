/* Finding the GPU in a file that a user saved (docs/like.md has the forms). */
#ifndef LIKE_SAVED_H
#define LIKE_SAVED_H

#include "like/profile.h"

enum { SAVED_SIZE_LIMIT = 4000000 };

/* `text` is the content of the file `path`, which is only named in errors. `choice` is the N of
 * FILE#N; if it is NULL, all the file's GPUs must be alike. */
bool saved_profile(const char *text, const char *path, const char *choice,
                   const struct profile **out, struct err *e);

#endif
