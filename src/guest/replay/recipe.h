/* Reads a job's recipe, which says how its program was built (guest/layer/sanitize/job.h). */
#ifndef GUEST_REPLAY_RECIPE_H
#define GUEST_REPLAY_RECIPE_H

#include "guest/layer/sanitize/job.h"
#include "guest/layer/text.h"

/* The simulator's file name for a compilation unit is this prefix and the unit's index. */
#define UNIT_NAME "ocl-setup-unit-"

/* Returns the text of a unit's first part with that tag, or NULL. If `after` is set, the search
 * starts after that part. */
const char *recipe_find(const struct job *job, size_t unit, enum recipe_tag tag, const char *after);

/* Whether any source or header contains the text. */
bool recipe_mentions(const struct job *job, const char *text);
/* Whether any source or header contains what looks like the declaration of an array. */
bool recipe_may_declare_array(const struct job *job);

/* Appends to `text` the file that the simulator calls `name`. If that is a header on the disk, sets
 * `path` to its path. Returns false if there is no such file. */
bool recipe_read_file(const struct job *job, const char *name, struct text *text,
                      struct text *path);

/* The path of a header that is no longer as it was when the program was built, or NULL. */
const char *recipe_changed_file(const struct job *job);

#endif
