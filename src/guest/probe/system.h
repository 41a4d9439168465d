/* What the probe needs from the system; system_posix.c and system_win.c supply it. */
#ifndef GUEST_PROBE_SYSTEM_H
#define GUEST_PROBE_SYSTEM_H

#include <stdbool.h>
#include <stdio.h>

extern const char SYSTEM_LOADER[];

/* Turns off crash dialogs and core files. Returns the original stdout; whatever drivers print on
 * stdout goes to stderr from now on. */
FILE *system_begin(void);

/* Loads the C++ standard library, as a C++ program would before any driver can bring its own
 * copy. */
bool system_load_cxx(void);

/* `global` opens it as if the program had linked to it. */
void *system_open(const char *library, bool global);
/* Loads one of the program's libraries, as far as that works outside the program. Errors are
 * ignored. */
void system_preload(const char *library, bool global);
void *system_symbol(void *library, const char *name);
/* The symbol that a program linked to `library` would get. LD_PRELOAD may override it. */
void *system_linked_symbol(void *library, const char *name);
const char *system_error(void);

/* The library that holds an address, or NULL. Valid until the next call. */
const char *system_file_holding(const void *address);

/* Installs handlers for faults, as a JVM or a crash reporter does. A fault still ends the probe. */
void system_watch_signals(void);
/* The signals whose handlers have been replaced since then. Each name is followed by a space. */
const char *system_replaced_signals(void);

#endif
