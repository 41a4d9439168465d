/* Gives the programs that a compiler links a run path to add-on libraries. Each library is in a
 * tree of its own, so we tell the compiler about them in a file of options. */
#ifndef PLAN_LINK_OPTIONS_H
#define PLAN_LINK_OPTIONS_H

#include "plan/root_files.h"

/* Adds the file, below `folder`, and the variables that name it, if these add-ons have a library to
 * link. A variable that names a file of the user's stays as it is. */
void link_options_add(const struct machine *machine, const struct wired_list *addons,
                      const char *folder, struct root_files *out);

/* The same for a view. A job cannot unset a variable, so the file lasts as long as the compiler. */
void link_options_in_root(const struct machine *machine, const struct view *view,
                          const struct root *to, struct root_files *out);

#endif
