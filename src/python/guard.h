/* Keeps a command from running a Python script of another environment, such as the pytest of the
 * venv around it. That script would test another interpreter, and pass. */
#ifndef PYTHON_GUARD_H
#define PYTHON_GUARD_H

#include "base/err.h"
#include "base/str.h"

#define GUARD_FOLDER "outside-scripts"

/* The scripts that PATH leads to and that name an interpreter of their own. */
struct strings guard_outside_scripts(void);

/* Puts a stand-in for each in `folder`, and that folder first on PATH. Activate the environment
 * afterwards, so that its own scripts win. A stand-in fails, and notes that it was called. */
bool guard_install(const struct strings *scripts, const char *folder, struct strings *env,
                   struct err *e);

/* Fails, and names the package to add, if `command` is the path of such a script. */
bool guard_allows(const char *command, const char *venv_folder, struct err *e);
/* The same if a stand-in in `folder` was called, whatever the command made of its failure. */
bool guard_was_kept(const char *folder, struct err *e);

#endif
