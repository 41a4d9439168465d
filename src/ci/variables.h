/* Variables as text: for a shell, and for a CI system's later steps. Each is "NAME=value". */
#ifndef CI_VARIABLES_H
#define CI_VARIABLES_H

#include "base/err.h"

#define SHELL_NAMES "sh fish pwsh cmd dotenv"

/* "sh", or "pwsh" on Windows outside Git Bash. */
const char *variables_default_shell(void);
bool variables_for_shell(const char *shell, const struct list *variables, const char **text,
                         struct err *e);

/* The name of the CI system that can pass variables on to later steps, or NULL. */
const char *variables_ci_system(void);
/* `print` gets lines that must appear in the job's log as they are, or NULL. */
bool variables_export(const struct list *variables, const char **print, struct err *e);

#endif
