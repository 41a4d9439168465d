/* Command lists. A regular list stores its commands, and an immediate list runs them as they are
 * appended. */
#ifndef GUEST_LEVEL_ZERO_LIST_H
#define GUEST_LEVEL_ZERO_LIST_H

#include "guest/level_zero/stream.h"

/* Takes over the caller's reference to the command. */
ze_result_t list_append(ze_command_list_handle_t list, struct command *command);

/* These check the arguments of a call: the events that a command waits for, and the lists to
 * run. */
ze_result_t list_check_waits(uint32_t count, const ze_event_handle_t *waits);
ze_result_t lists_check(uint32_t count, const ze_command_list_handle_t *lists);

/* Adds the lists' commands to a stream, and stops at the first that fails. The caller must hold
 * marks_lock. */
ze_result_t lists_add_to(struct stream *stream, uint32_t count,
                         const ze_command_list_handle_t *lists);

#endif
