/* A stream runs commands in order on an OpenCL queue. Each command queue and each immediate command
 * list has one.
 *
 * A command may wait for an event that nothing signals yet. It is then held here, with all after
 * it, until the host signals that event or another stream submits the command that will. So the
 * runtime only ever waits for its own commands, and the driver needs no thread. */
#ifndef GUEST_LEVEL_ZERO_STREAM_H
#define GUEST_LEVEL_ZERO_STREAM_H

#include "guest/level_zero/command.h"

struct stream;

/* These three take the lock. */
ze_result_t stream_create(const ze_command_queue_desc_t *description, struct stream **out);
void stream_destroy(struct stream *stream);
ze_result_t stream_wait(struct stream *stream, uint64_t timeout);

/* The rest need it. A command that the runtime refuses at once gives its error here. If it was
 * held, its stream is lost, and those who wait are told. */
ze_result_t stream_add(struct stream *stream, struct command *command);

/* Call it after adding. For a synchronous stream it waits. */
ze_result_t stream_flush(struct stream *stream);

/* The mark of the last command, or NULL. */
struct mark *stream_end(const struct stream *stream);

/* Submits what no longer has to be held, in every stream. */
void streams_resume(void);

#endif
