/* The main action's input `kernel-cache`: actions/cache restores the folder before the install, and
 * saves it when the job ends. After a failure it would not, so then we start its `save`. */
#ifndef CLI_ACTION_KERNELS_H
#define CLI_ACTION_KERNELS_H

#include "cli/table.h"

/* The hidden command of our last steps. After a failure, its one operand is the path of Node. */
#define SAVE_KERNELS_COMMAND "action-save-kernels"

/* Writes the local action that does all that, and gives the output that says where it is. */
bool action_kernels_prepare(const char *named, const char *key, struct strings *outputs,
                            struct err *e);
/* Notes what was restored, so that a folder with nothing new is not saved again. */
void action_kernels_restored(void);
/* `node` is NULL after a success. A failure is only a warning. */
void action_kernels_end(const char *node, struct events *events);

#endif
