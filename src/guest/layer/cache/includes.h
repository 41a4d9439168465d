/* All that a compiler could read besides a source, for a key.
 *
 * It does not preprocess. It follows each directive, in whatever branch or comment, to each folder
 * that a compiler might search, and notes where there is no file too. So it may read more than the
 * compiler does, and never less. */
#ifndef GUEST_LAYER_CACHE_INCLUDES_H
#define GUEST_LAYER_CACHE_INCLUDES_H

#include "guest/layer/cache/hash.h"
#include "guest/layer/table.h"
#include "guest/layer/text.h"

enum { UNSTABLE_WORDS = 6, LONGEST_UNSTABLE_WORD = 16 };

/* Set `hash`, and zero the rest. */
struct includes {
    struct hash *hash;
    const char *doubt; /* why the hash may not cover all; or NULL */
    size_t files;      /* that were found */

    struct text folders; /* to search, each with a NUL */
    struct table seen;
    bool pastes;
    /* For each unstable word and each place in it, the lengths of the names that fit there. */
    uint32_t pieces[UNSTABLE_WORDS][LONGEST_UNSTABLE_WORD];
};

/* Call these in this order, and the second for each text. `name` is that of a header which the
 * program gave as a text, or NULL. */
void includes_add_options(struct includes *includes, const char *options);
void includes_add_source(struct includes *includes, const char *source, const char *name);
void includes_finish(struct includes *includes);

#endif
