/* Splits the text of --with, as people type it, into arguments for pip. */
#ifndef PYTHON_REQUIREMENTS_H
#define PYTHON_REQUIREMENTS_H

#include "base/str.h"

/* Commas, spaces and line breaks separate requirements. They do not inside quotes, or inside one
 * requirement such as `a[b,c] >=1,<2; python_version < "3.13"`. Options pass through unchanged. */
struct strings requirements_split(const struct strings *texts);

#endif
