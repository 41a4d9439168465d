/* What the layer needs from the system; system_posix.c and system_win.c supply it. */
#ifndef GUEST_LAYER_SYSTEM_H
#define GUEST_LAYER_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define EXPORTED __attribute__((visibility("default")))

/* Calls `start` once, however many threads ask. The library then stays loaded. */
void system_once(void (*start)(void));

/* Only the last two locks may be held during a call to the runtime, which may call back. */
enum lock {
    LOCK_CACHE_FILES,
    LOCK_CACHE,
    LOCK_REPLAYS,
    LOCK_OBJECTS,
    LOCK_MAPS,
    LOCK_SAMPLES,
    LOCK_GUARDS,
    LOCK_RECORD,
    LOCK_SIMULATOR,
    LOCK_CACHE_ONCE,
    LOCK_COUNT
};
void system_lock(enum lock lock);
void system_unlock(enum lock lock);

/* From now on, a forked child starts with those locks free (all but the last two), whatever other
 * threads were doing. */
void system_prepare_for_forks(void);

/* Starts a thread that calls `tick` about every 10 ms, until `tick` returns false. If the process
 * exits during a tick, the exit waits for it. */
bool system_start_timer(bool (*tick)(void));
double system_seconds(void);
unsigned long system_process(void);

/* Calls `judge` when the process exits. If `judge` returns true, the exit status is nonzero. */
void system_at_exit(bool (*judge)(void));

/* A NULL value unsets the variable. */
void system_set_variable(const char *name, const char *value);

/* The caller frees it. */
char *system_current_folder(void);

FILE *system_open_file(const char *path, const char *mode);
/* Creates a file of zeros and maps it. NULL if the file exists or cannot be written. */
void *system_map_new_file(const char *path, size_t size, bool is_private);

/* A file with no name, which disappears with the process. Other code in the process can open it
 * through `path`. */
struct unnamed_file {
    FILE *file;
    char path[32];
};
bool system_make_unnamed(struct unnamed_file *out);
/* Frees the disk space of the file's first `size` bytes, where the system can. */
void system_discard(const struct unnamed_file *file, uint64_t size);

const char *system_own_path(void);
void *system_open_library(const char *path);
const char *system_error(void);
void *system_symbol(void *library, const char *name);
bool system_make_writable(void *start, size_t size);

/* Changes whenever the process has loaded another library. */
uint64_t system_library_count(void);
/* Whether some library of the process has `part` in its file's name. */
bool system_has_library(const char *part);
/* Whether the main program's read-only data contains this string. Always false except on Linux. */
bool system_program_has(const char *text);
/* Stores the return addresses on this thread's stack, innermost first. Returns their number. */
size_t system_callers(void **addresses, size_t most);
/* Copies the name, without its folder, of the library that holds `address`; or "" if none does. */
enum { LONGEST_FILE_NAME = 256 };
void system_library_at(const void *address, char name[LONGEST_FILE_NAME]);

#endif
