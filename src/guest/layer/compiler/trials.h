/* Finding out whether the GPU's compiler would take a source. A trial compiles a changed copy and
 * throws it away, so the program that runs has the user's own names and macros. */
#ifndef GUEST_LAYER_COMPILER_TRIALS_H
#define GUEST_LAYER_COMPILER_TRIALS_H

#include "guest/layer/compiler/build.h"

/* Makes the findings. Gives the log with which the build must fail, or NULL; the caller frees it.
 * The trials' own calls go to `api`. */
char *trials_judge(const struct api *api, const struct build *build);

#endif
