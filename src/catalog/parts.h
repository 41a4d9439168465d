/* A large add-on comes in parts, of which a user may name some. A package belongs to the first of
 * its `parts`, and is needed by the others. One with none is always needed. */
#ifndef CATALOG_PARTS_H
#define CATALOG_PARTS_H

#include "catalog/catalog.h"

/* Those whose packages it has. */
struct strings parts_of(const struct release *release);
/* Those of any of its releases. */
struct strings parts_offered(const struct runtime *runtime);

/* With only the packages that these parts need; whole if the list is empty. */
const struct release *parts_select(const struct release *release, const struct strings *parts);

/* Whether `release` has each part that `wanted` has. */
bool parts_cover(const struct release *release, const struct release *wanted);

/* What asks for just this release: "NAME@VERSION", or "NAME-PART@VERSION" for each part. */
struct strings parts_words(const struct release *release);

#endif
