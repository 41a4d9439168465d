/* Finds out whether the GPU's compiler would accept a source. A trial compiles a changed copy of
 * the source and throws the result away, so the program that really runs keeps the user's own names
 * and macros. */
#ifndef GUEST_LAYER_COMPILER_TRIALS_H
#define GUEST_LAYER_COMPILER_TRIALS_H

#include "guest/layer/compiler/build.h"

/* Runs the trials through `api`, and records their findings. If the build must fail, returns its
 * log, which the caller frees. Otherwise returns NULL. */
char *trials_judge(const struct api *api, const struct build *build);

#endif
