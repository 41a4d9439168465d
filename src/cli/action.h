/* The hidden command that the composite actions call: `action STEP`. */
#ifndef CLI_ACTION_H
#define CLI_ACTION_H

#include "cli/table.h"

#define ACTION_COMMAND "action"

/* The command line that a step stands for. */
bool action_words(const char *step, struct strings *words, struct err *e);

/* Runs that command, with what the step adds to it. Returns the exit status. */
int action_run(const char *step, const struct command *command, struct app *app,
               const struct options *options, struct console *console);

#endif
