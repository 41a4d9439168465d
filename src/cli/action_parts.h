/* The local actions of actions/lib that have a last step, which a composite action cannot have. A
 * copy of each must last until the job ends, whatever a checkout or `git clean` removes. */
#ifndef CLI_ACTION_PARTS_H
#define CLI_ACTION_PARTS_H

#include "base/err.h"

/* Has a word in its manifests replaced by this text. */
void action_part_fill(struct strings *blanks, const char *word, const char *text);

/* Copies its manifests to a folder .ocl-setup-PART, and its scripts to the job's folder. `place`
 * says whether the first is "beside" the workspace or "inside". */
bool action_part_place(const char *part, const struct strings *blanks, const char **place,
                       struct err *e);
const char *action_part_scripts(const char *part);

#endif
