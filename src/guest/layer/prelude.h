/* The prelude is text that the compiler reads before each program's source. Queries and logs show
 * the source alone, with its own line numbers. */
#ifndef GUEST_LAYER_PRELUDE_H
#define GUEST_LAYER_PRELUDE_H

#include "guest/layer/text.h"

/* Adds a stage's part. Call it before the first program is made. */
void prelude_add(const char *text);

/* Appends `source` with `before` in front of it, so that its lines keep their numbers. */
void prelude_join(struct text *out, const char *before, const char *source);

#endif
