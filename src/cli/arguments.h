/* Parses the command line into options. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "cli/table.h"

struct invocation {
    const struct command *command; /* may be NULL with `help` or `version`, or after an error */
    struct options options;
    bool help, version;
};

bool arguments_parse(const struct strings *words, struct invocation *out, struct err *e);

/* Help for one command, or for the program if it is NULL. */
void help_print(const struct command *command);

#endif
