/* How the code below cli/ tells the user what is going on. cli/ decides how that looks. */
#ifndef BASE_EVENTS_H
#define BASE_EVENTS_H

#include "base/str.h"

#include <stdint.h>

enum event_level { EVENT_DETAIL, EVENT_STEP, EVENT_WARNING, EVENT_ERROR };

/* A line of a file in the user's checkout, with the file's path relative to the checkout. */
struct source_line {
    const char *file; /* NULL if it is not known */
    unsigned long line;
};

/* These functions may be called from any thread. */
struct events {
    void (*message)(struct events *self, enum event_level level, const char *text);
    /* `total` is 0 when unknown. `finished` is set on the last call of a transfer. */
    void (*progress)(struct events *self, uint64_t done, uint64_t total, bool finished);
    /* Reports a fault found in the user's program. `text` already names `place`. */
    void (*finding)(struct events *self, enum event_level level, const char *text,
                    struct source_line place);
};

#define say_detail(events, ...) (events)->message(events, EVENT_DETAIL, str_format(__VA_ARGS__))
#define say_step(events, ...) (events)->message(events, EVENT_STEP, str_format(__VA_ARGS__))
#define say_warning(events, ...) (events)->message(events, EVENT_WARNING, str_format(__VA_ARGS__))

#endif
