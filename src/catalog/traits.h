/* Reads a runtime's traits: the catalogue's fields that say how it behaves. The code knows nothing
 * else about a runtime. */
#ifndef CATALOG_TRAITS_H
#define CATALOG_TRAITS_H

#include "catalog/catalog.h"

enum { LAST_AUTO_RANK = 9 };

/* `builtin` is the built-in entry of the same name, or NULL. It supplies the traits that `json`
 * lacks, so a catalogue written before a trait existed keeps working as it did. */
bool traits_parse(const cJSON *json, const cJSON *builtin, struct runtime *out, struct err *e);

/* In an object whose keys are patterns for targets, the value of the first that matches; or NULL.
 */
const cJSON *traits_for_target(const cJSON *object, const struct target *target);

#endif
