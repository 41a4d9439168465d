/* --with: from text as people type it to words for pip. */
#ifndef PYTHON_REQUIREMENTS_H
#define PYTHON_REQUIREMENTS_H

#include "base/str.h"

/* Commas, spaces and line breaks separate them, except within one requirement, such as
 * `a[b,c] >=1,<2; python_version < "3.13"`, and within quotes. Options pass as they are. */
struct strings requirements_split(const struct strings *texts);

#endif
