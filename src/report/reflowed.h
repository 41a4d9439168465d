/* Finds a fault in a source that has lost its line breaks, as when a C macro turns code into a
 * string. Lines mean nothing there, so this compares the text on both sides of the fault's column.
 */
#ifndef REPORT_REFLOWED_H
#define REPORT_REFLOWED_H

#include "report/excerpt.h"

/* The line of this file that fits best. It finds none for an excerpt with ordinary lines. */
struct fit reflowed_search(const struct excerpt *excerpt, const struct bare_file *file,
                           const char *path);

#endif
