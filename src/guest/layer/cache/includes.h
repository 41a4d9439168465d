/* Adds to a key every file that a compiler could read besides the source.
 *
 * This code does not preprocess. It follows every #include, even in a skipped branch or a comment,
 * to every folder that a compiler might search. It also hashes each place where there is no such
 * file. So it may read more than the compiler does, but never less. */
#ifndef GUEST_LAYER_CACHE_INCLUDES_H
#define GUEST_LAYER_CACHE_INCLUDES_H

#include "guest/layer/cache/hash.h"
#include "guest/layer/table.h"
#include "guest/layer/text.h"

enum { UNSTABLE_WORDS = 6, LONGEST_UNSTABLE_WORD = 16 };

/* Set `hash`, and zero the rest. */
struct includes {
    struct hash *hash;
    const char *doubt; /* why the hash may miss an input of the build; or NULL */
    size_t files;      /* how many files were found */

    struct text folders; /* the folders to search, each followed by a NUL */
    struct table seen;
    bool pastes;
    /* An unstable word is one such as __TIME__, whose value depends on more than the source. For
     * each position in each such word, bit N is set if the source has a name that matches N
     * characters there. */
    uint32_t pieces[UNSTABLE_WORDS][LONGEST_UNSTABLE_WORD];
};

/* Call these in this order, and includes_add_source once for each source. `name` is the name of a
 * header that was passed to clCompileProgram, or NULL for the main source. */
void includes_add_options(struct includes *includes, const char *options);
void includes_add_source(struct includes *includes, const char *source, const char *name);
void includes_finish(struct includes *includes);

#endif
