/* Results as a CI system shows them and hands them on: outputs, PATH and the job summary. */
#ifndef CLI_PUBLISH_H
#define CLI_PUBLISH_H

#include "app/install.h"
#include "cli/console.h"
#include "cli/options.h"

/* A failure to write is only a warning. Outside CI these do nothing. `failure` may be NULL. */
void publish_install(const struct app *app, const struct options *options, struct console *console,
                     const struct install_result *result, const struct err *failure);
void publish_check(struct console *console, const struct check *check, const struct err *failure);

/* `outputs` are "NAME=value". `markdown` may be NULL. */
void publish(struct console *console, const struct strings *outputs, const char *markdown);

/* Saves a report, and tells the CI system where it is and how to replay it. */
bool publish_report(struct console *console, const cJSON *report, const char *path, struct err *e);
const char *publish_replay_command(const char *path);

#endif
