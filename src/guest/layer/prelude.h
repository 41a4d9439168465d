/* The prelude is text that the compiler reads before each program's source. Queries and logs show
 * the source alone, with its own line numbers. */
#ifndef GUEST_LAYER_PRELUDE_H
#define GUEST_LAYER_PRELUDE_H

#include "guest/layer/text.h"

/* Appends a stage's text to the prelude. Call it before the first program is created. */
void prelude_add(const char *text);

/* Appends `before` and then `source` to `out`. The source's lines keep their numbers. */
void prelude_join(struct text *out, const char *before, const char *source);

#endif
