/* Command lists. A regular one keeps its commands, and an immediate one runs them as they come. */
#ifndef GUEST_LEVEL_ZERO_LIST_H
#define GUEST_LEVEL_ZERO_LIST_H

#include "guest/level_zero/stream.h"

/* Consumes the command. */
ze_result_t list_append(ze_command_list_handle_t list, struct command *command);

/* The checks for the events of any command, and for lists that are to be run. */
ze_result_t list_check_waits(uint32_t count, const ze_event_handle_t *waits);
ze_result_t lists_check(uint32_t count, const ze_command_list_handle_t *lists);

/* Adds their commands to a stream, up to the first that fails. It needs the lock. */
ze_result_t lists_add_to(struct stream *stream, uint32_t count,
                         const ze_command_list_handle_t *lists);

#endif
