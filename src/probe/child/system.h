/* What the probe needs from the system; system_posix.c and system_win.c supply it. */
#ifndef PROBE_CHILD_SYSTEM_H
#define PROBE_CHILD_SYSTEM_H

#include <stdbool.h>
#include <stdio.h>

extern const char SYSTEM_LOADER[];

/* Turns off crash dialogs and core files. Returns the original stdout; whatever drivers print on
 * stdout goes to stderr from now on. */
FILE *system_begin(void);

/* Loads the C++ library that a C++ program has before any driver can bring its own. */
bool system_load_cxx(void);

/* `global` opens it as if the program had linked to it. */
void *system_open(const char *library, bool global);
void *system_symbol(void *library, const char *name);
const char *system_error(void);

/* The library that holds an address, or NULL. Valid until the next call. */
const char *system_file_holding(const void *address);

#endif
