/* How the `run` in a cell hands its warnings and errors to `matrix`: through a file that has a line
 * of JSON for each. */
#ifndef APP_RELAY_H
#define APP_RELAY_H

#include "base/events.h"

#define RELAY_VARIABLE "OCL_SETUP_WARNINGS" /* names the file */

/* Returns events that pass each message on to `to`. Warnings and errors also go to that file, if
 * the variable is set. */
struct events *relay_events(struct events *to);

struct relayed {
    bool is_error;
    const char *text;
    struct source_line place;
};
LIST_TYPE(relayed_list, const struct relayed);

struct relayed_list relay_read(const char *path);

#endif
