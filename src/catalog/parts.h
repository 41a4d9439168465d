/* A large add-on comes in parts, and a user may ask for only some. The first entry of a package's
 * `parts` is the part that it belongs to; the other entries are parts that need it too. A package
 * with no `parts` is always needed. */
#ifndef CATALOG_PARTS_H
#define CATALOG_PARTS_H

#include "catalog/catalog.h"

/* The parts whose packages the release has. */
struct strings parts_of(const struct release *release);
/* The parts of all the add-on's releases. */
struct strings parts_offered(const struct runtime *runtime);

/* The release with only the packages that `parts` need. An empty list selects all. */
const struct release *parts_select(const struct release *release, const struct strings *parts);

/* Whether `release` has each part that `wanted` has. */
bool parts_cover(const struct release *release, const struct release *wanted);

/* The arguments that request exactly this release: "NAME@VERSION", or "NAME-PART@VERSION" for each
 * part. */
struct strings parts_words(const struct release *release);

#endif
