/* Pages that no access may touch, and the faults that tell of one. */
#ifndef GUEST_LAYER_SANITIZE_SYSTEM_PAGES_H
#define GUEST_LAYER_SANITIZE_SYSTEM_PAGES_H

#include <stdbool.h>
#include <stddef.h>

size_t system_page_size(void);
/* They are closed at first. NULL if the system has none. */
void *system_reserve_pages(size_t size);
void system_free_pages(void *start, size_t size);
bool system_set_pages(void *start, size_t size, bool is_open);

struct fault {
    char *address;    /* that was accessed, or NULL */
    const void *code; /* that did it, or NULL */
    enum { ACCESS_UNKNOWN, ACCESS_READ, ACCESS_WRITE } access;
    bool is_fatal; /* nobody else in the process has a handler */
};

/* Both run on the thread of the fault. */
struct fault_handler {
    /* Gives whether it has mended the fault. If not, the handler from before ours gets it. */
    bool (*handle)(const struct fault *fault);
    /* That other handler has let the thread go on. */
    void (*survive)(void);
};

/* Puts ours before any other. Call it again whenever other code may have taken that place. */
void system_watch_faults(const struct fault_handler *handler);

#endif
