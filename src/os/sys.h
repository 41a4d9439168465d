/* The process, its user, its terminal and its threads. */
#ifndef OS_SYS_H
#define OS_SYS_H

#include "base/err.h"

#include <stdio.h>

/* Call first: sets the locale, the file mode mask and signal handling. */
void sys_init(const char *argv0);
/* Gives back what sys_init changed, for a program that replaces us. */
void sys_restore(void);

/* NULL if the variable is unset or empty. */
const char *sys_env(const char *name);

const char *sys_self(void);
const char *sys_home(void);   /* or NULL */
const char *sys_target(void); /* "linux-x64" */
unsigned long sys_user(void);
bool sys_is_root(void);
unsigned sys_cores(void);
double sys_seconds(void);

/* The terminal's width, or 0 if `file` is no terminal. */
unsigned sys_terminal_width(FILE *file);

/* Calls `work` for each item, in order, on up to `threads` threads, and waits for all. */
void sys_parallel(const struct list *items, unsigned threads, void (*work)(void *item));

/* One lock for short sections that threads share. */
void sys_enter(void);
void sys_leave(void);

#endif
