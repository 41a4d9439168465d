/* Keeps a command from running a Python script that belongs to another environment, such as the
 * pytest of an outer venv. That script would test the wrong interpreter, and pass. */
#ifndef PYTHON_GUARD_H
#define PYTHON_GUARD_H

#include "base/err.h"
#include "base/str.h"

#define GUARD_FOLDER "outside-scripts"

/* The scripts on PATH that name an interpreter of their own. */
struct strings guard_outside_scripts(void);

/* Puts a stand-in for each script in `folder`, and puts that folder first on PATH. A stand-in
 * fails, and records that it was called. Activate the environment afterwards, so that its own
 * scripts come first. */
bool guard_install(const struct strings *scripts, const char *folder, struct strings *env,
                   struct err *e);

/* Fails, and names the package to add, if `command` is the path of such a script. */
bool guard_allows(const char *command, const char *venv_folder, struct err *e);
/* Fails likewise if a stand-in in `folder` was called, even if the command ignored its failure. */
bool guard_was_kept(const char *folder, struct err *e);

#endif
