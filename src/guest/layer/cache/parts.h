/* The content of an entry: a sequence of parts, each with a name and some bytes. */
#ifndef GUEST_LAYER_CACHE_PARTS_H
#define GUEST_LAYER_CACHE_PARTS_H

#include "guest/layer/text.h"

struct part {
    const char *name, *bytes;
    size_t size;
};

void parts_add(struct text *content, const char *name, const void *bytes, size_t size);
/* Advances `part` to the next part, or to the first if it is zeroed. Returns false at the end. */
bool parts_next(const struct text *content, struct part *part);
/* Returns the first part of that name, or a zeroed part. */
struct part parts_find(const struct text *content, const char *name);

/* The part that says how long the build took. Every entry has one. */
void parts_add_seconds(struct text *content, double seconds);
double parts_seconds(const struct text *content);

#endif
