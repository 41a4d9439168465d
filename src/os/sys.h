/* The process, its user, its terminal and its threads. */
#ifndef OS_SYS_H
#define OS_SYS_H

#include "base/err.h"
#include "base/target.h"

#include <stdio.h>

/* Call first: sets the locale, the file mode mask and the like. Gives the arguments as UTF-8. */
struct strings sys_init(int argc, char **argv);
/* Gives back what sys_init changed, for a program that replaces us. */
void sys_restore(void);

/* NULL if the variable is unset or empty. */
const char *sys_env(const char *name);

/* "NAME=value" for every variable. */
struct strings sys_environment(void);

const char *sys_self(void);

/* The target that this program was built for. */
const struct target *sys_target(void);

unsigned long sys_user(void);
unsigned long sys_process(void);
bool sys_is_root(void); /* on Windows: elevated */
unsigned sys_cores(void);
/* Confines this process and its children to that many, where the system can. */
void sys_limit_cores(unsigned count);
double sys_seconds(void);

/* A path as this system's users and programs write it. NULL stays NULL. */
const char *sys_native_path(const char *path);

enum standard_path {
    PLACE_SYSTEM_ROOT,
    /* Not in a root, so that it is found whatever root and variables the install had. */
    PLACE_SYSTEM_RECORD,
    PLACE_USER_ROOT,  /* may be NULL */
    PLACE_SPARE_ROOT, /* this user's too, at a short and plain path */
    PLACE_SYSTEM_LIBRARIES,
};
/* The data roots of the account itself, whatever the variables say, and of sudo's caller. */
struct strings sys_account_roots(void);
const char *sys_place(enum standard_path place);

/* The terminal's width, or 0 if `file` is no terminal. */
unsigned sys_terminal_width(FILE *file);

#endif
