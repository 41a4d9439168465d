/* A composite action cannot have a post step, so we use local actions from actions/lib that do. We
 * run a copy of each, which must last until the job ends, whatever a checkout or `git clean`
 * removes. */
#ifndef CLI_ACTION_PARTS_H
#define CLI_ACTION_PARTS_H

#include "base/err.h"

/* Adds to `blanks` the instruction to replace `word` with `text` in a part's manifests. */
void action_part_fill(struct strings *blanks, const char *word, const char *text);

/* Copies a part's manifests to a folder .ocl-setup-PART, and its scripts to the job's folder.
 * `place` says whether .ocl-setup-PART is "beside" the workspace or "inside" it. */
bool action_part_place(const char *part, const struct strings *blanks, const char **place,
                       struct err *e);
const char *action_part_scripts(const char *part);

#endif
