/* What the library needs from the system; system_posix.c and system_win.c supply it. */
#ifndef LIKE_LIBRARY_SYSTEM_H
#define LIKE_LIBRARY_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define EXPORTED __attribute__((visibility("default")))

/* Calls `start` once, however many threads ask. The library then stays loaded. */
void system_once(void (*start)(void));
/* The one lock. Never hold it over a call to the runtime, which may call back. */
void system_lock(void);
void system_unlock(void);

const char *system_own_path(void);
FILE *system_open_file(const char *path, const char *mode);
void *system_open_library(const char *path);
const char *system_error(void);
void *system_symbol(void *library, const char *name);
/* Whether the process has this library, which is named with no prefix or suffix. */
bool system_has_library(const char *part);
bool system_make_writable(void *start, size_t size);
/* The first 8 bytes of a file, shared with other processes; or NULL. */
uint64_t *system_map_counter(const char *path);

#endif
