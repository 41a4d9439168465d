/* Keeps a runtime's own leaks from failing a program that is built with -fsanitize=address. */
#ifndef PLAN_LEAKS_H
#define PLAN_LEAKS_H

#include "base/leak_options.h"
#include "plan/root_files.h"

/* Adds the files, below `folder`, and the variable that suppress the leaks which match `patterns`.
 * The user's own suppressions stay in force; if that cannot be ensured, this adds nothing. */
void leaks_suppress(const struct machine *machine, const struct strings *patterns,
                    const char *folder, struct root_files *out);

/* The same for the drivers of a view. The files are removed with the last driver that leaks. */
void leaks_in_root(const struct machine *machine, const struct view *view, const struct root *to,
                   struct root_files *out);

#endif
