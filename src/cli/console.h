/* All output. Results go to stdout; progress and messages go to stderr. Whatever passes through
 * here has its credentials hidden, and cannot act as a command to a terminal or a CI system. */
#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include "base/events.h"
#include "base/json.h"

struct console {
    struct events events;
    bool json, quiet, verbose;

    unsigned width;   /* of stderr's terminal; 0 in a log */
    bool error_shown; /* the result has shown the failure already */
    bool bar_shown;
    double last_progress;
};

enum style { STYLE_PLAIN, STYLE_GOOD, STYLE_BAD, STYLE_WARNING, STYLE_BOLD };

void console_init(struct console *console, bool json, bool quiet, bool verbose);

/* One line of the result: `label` in a style, then `text`. */
void console_line(enum style style, const char *label, const char *text);
/* An indented "Label   text" line of a summary. */
#define console_field(label, ...)                                                                  \
    console_line(STYLE_PLAIN, str_format("  %-10s", label), str_format(__VA_ARGS__))

/* The same for a text of several lines. */
void console_field_lines(const char *label, const char *text);

/* Prints the log lines from ci/service.h unchanged. */
void console_commands(const struct console *console, const struct strings *lines);

/* A JSON result, which starts with "ok". */
cJSON *console_json(bool ok);

/* Ends a command: prints the error, if any, and the JSON result if that was asked for.
 * `json` may be NULL. Returns the exit status. */
int console_finish(struct console *console, cJSON *json, const struct err *failure);

#endif
