/* The main action's input `kernel-cache`: GitHub's cache restores the folder before the install,
 * and saves it when the job ends, however it ends. */
#ifndef CLI_ACTION_KERNELS_H
#define CLI_ACTION_KERNELS_H

#include "cli/table.h"

/* The hidden command of that last step. Its one operand is the path of Node. */
#define SAVE_KERNELS_COMMAND "action-save-kernels"

/* Gives the outputs for the steps that restore the folder and arrange to save it. */
bool action_kernels_prepare(const char *named, const char *key, struct strings *outputs,
                            struct err *e);
/* Notes what was restored, so that a folder which has not grown is not saved again. */
void action_kernels_restored(struct events *events);
/* A failure is only a warning. */
void action_kernels_save(const char *node, struct events *events);

/* Copies a folder of actions/lib to the workspace, under this name. */
bool action_copy_part(const char *part, const char *name, struct err *e);

#endif
