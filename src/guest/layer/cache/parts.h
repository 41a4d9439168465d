/* The content of an entry: a row of parts, each with a name and some bytes. */
#ifndef GUEST_LAYER_CACHE_PARTS_H
#define GUEST_LAYER_CACHE_PARTS_H

#include "guest/layer/text.h"

struct part {
    const char *name, *bytes;
    size_t size;
};

void parts_add(struct text *content, const char *name, const void *bytes, size_t size);
/* Moves on to the next part; from a zeroed one, to the first. False at the end. */
bool parts_next(const struct text *content, struct part *part);
/* The first of that name; or one with no bytes. */
struct part parts_find(const struct text *content, const char *name);

/* How long the build took. Each entry says so. */
void parts_add_seconds(struct text *content, double seconds);
double parts_seconds(const struct text *content);

#endif
