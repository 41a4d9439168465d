/* A composite action's inputs, as a command line. They arrive as one JSON object in a variable. */
#ifndef CLI_ACTION_INPUTS_H
#define CLI_ACTION_INPUTS_H

#include "base/err.h"

/* `command` is the one that the action wraps, or "cleanup". An empty input means its default. */
bool action_inputs(const char *command, struct strings *words, struct err *e);

#endif
