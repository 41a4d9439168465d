/* --require: capabilities that a device must have. */
#ifndef PROBE_REQUIRE_H
#define PROBE_REQUIRE_H

#include "probe/probe.h"

/* Splits a list at commas, semicolons and white space, and refuses a word that names no capability.
 */
bool require_parse(const char *text, struct strings *words, struct err *e);

/* The words that the device does not meet. */
struct strings require_unmet(const struct strings *words, const struct device *device);
/* The words that the device meets, and that need a kernel of their own to test them. */
struct strings require_to_show(const struct strings *words, const struct device *device);

#endif
