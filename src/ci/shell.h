/* Variables as text for a shell. Each is "NAME=value". */
#ifndef CI_SHELL_H
#define CI_SHELL_H

#include "base/err.h"

#define SHELL_NAMES "sh fish pwsh cmd dotenv"

bool shell_script(const char *shell, const struct strings *variables, const char **text,
                  struct err *e);

/* Returns NULL for a value that the format cannot hold. */
typedef const char *format_line(const char *name, const char *value);
format_line shell_line_sh, shell_line_dotenv;
bool shell_format(format_line *format, const struct strings *variables, const char **text,
                  struct err *e);

#endif
