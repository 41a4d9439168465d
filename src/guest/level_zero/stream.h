/* A stream runs commands in order on an OpenCL queue. Each command queue and each immediate command
 * list has one.
 *
 * A command may wait for an event that nothing signals yet. The stream then holds back that command
 * and all later ones, until the host signals the event or another stream submits the command that
 * will. So the runtime only ever waits for its own commands, and the driver needs no thread. */
#ifndef GUEST_LEVEL_ZERO_STREAM_H
#define GUEST_LEVEL_ZERO_STREAM_H

#include "guest/level_zero/command.h"

struct stream;

/* Call these three without marks_lock. */
ze_result_t stream_create(const ze_command_queue_desc_t *description, struct stream **out);
void stream_destroy(struct stream *stream);
ze_result_t stream_wait(struct stream *stream, uint64_t timeout);

/* The functions from here on need marks_lock.
 *
 * If the command is submitted at once and the runtime refuses it, this returns the error. If the
 * runtime refuses it after it was held back, later waits on the stream return
 * ZE_RESULT_ERROR_DEVICE_LOST. */
ze_result_t stream_add(struct stream *stream, struct command *command);

/* Call this after adding commands. If the stream is synchronous, it waits for them to end. */
ze_result_t stream_flush(struct stream *stream);

/* The mark of the last command, or NULL. */
struct mark *stream_end(const struct stream *stream);

/* Submits the commands of every stream that no longer have to be held back. */
void streams_resume(void);

/* Whether any stream holds a command. */
bool streams_hold_any(void);

#endif
