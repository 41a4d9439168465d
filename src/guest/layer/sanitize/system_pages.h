/* Inaccessible pages, and a handler for the faults that touching them causes. */
#ifndef GUEST_LAYER_SANITIZE_SYSTEM_PAGES_H
#define GUEST_LAYER_SANITIZE_SYSTEM_PAGES_H

#include <stdbool.h>
#include <stddef.h>

size_t system_page_size(void);
/* The pages start out inaccessible. NULL if the system cannot supply them. */
void *system_reserve_pages(size_t size);
void system_free_pages(void *start, size_t size);
bool system_set_pages(void *start, size_t size, bool is_open);

struct fault {
    char *address;    /* the address that was accessed, or NULL */
    const void *code; /* the instruction that faulted, or NULL */
    enum { ACCESS_UNKNOWN, ACCESS_READ, ACCESS_WRITE } access;
    bool is_fatal; /* nobody else in the process has a handler */
};

/* Both functions run on the thread that faulted. */
struct fault_handler {
    /* Returns whether it has dealt with the fault. If not, the previous handler gets the fault. */
    bool (*handle)(const struct fault *fault);
    /* Called if the previous handler lets the thread continue. */
    void (*survive)(void);
};

/* Installs `handler` ahead of all others. Call it again whenever other code may have installed a
 * handler of its own. */
void system_watch_faults(const struct fault_handler *handler);

#endif
