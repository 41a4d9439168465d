/* The main action's input `kernel-cache`. actions/cache restores the folder before the install, and
 * saves it when the job ends. It does not save after a failure, so then we run its `save` program
 * ourselves. */
#ifndef CLI_ACTION_KERNELS_H
#define CLI_ACTION_KERNELS_H

#include "cli/table.h"

/* The hidden command that our post steps run. After a failure, its one operand is Node's path. */
#define SAVE_KERNELS_COMMAND "action-save-kernels"

/* Writes the local action that restores and saves the cache, and adds an output with its place. */
bool action_kernels_prepare(const char *named, const char *key, struct strings *outputs,
                            struct err *e);
/* Notes what was restored, so that a folder with nothing new is not saved again. */
void action_kernels_restored(void);
/* Runs when the job ends. `node` is NULL if the job succeeded. A failure to save is only a
 * warning. */
void action_kernels_end(const char *node, struct events *events);

#endif
