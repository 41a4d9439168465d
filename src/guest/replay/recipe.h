/* Reading a job's recipe. */
#ifndef GUEST_REPLAY_RECIPE_H
#define GUEST_REPLAY_RECIPE_H

#include "guest/layer/sanitize/job.h"
#include "guest/layer/text.h"

/* The simulator is given each unit's source under this name, with its index. */
#define UNIT_NAME "ocl-setup-unit-"

/* Gives the text of a unit's part with that tag, or NULL. With `after`, the next one. */
const char *recipe_find(const struct job *job, size_t unit, enum recipe_tag tag, const char *after);

/* Whether any source or header has the text. */
bool recipe_mentions(const struct job *job, const char *text);
/* Whether one has what looks like an array's declaration. */
bool recipe_may_declare_array(const struct job *job);

/* Adds the text of the file that the simulator calls `name`, and a header's path if it is on the
 * disk. False if there is no such file. */
bool recipe_read_file(const struct job *job, const char *name, struct text *text,
                      struct text *path);

/* The path of a header that is no longer as it was when the program was built, or NULL. */
const char *recipe_changed_file(const struct job *job);

#endif
