/* The process, its user, its terminal, and the system's standard folders. */
#ifndef OS_SYS_H
#define OS_SYS_H

#include "base/err.h"
#include "base/target.h"

#include <stdio.h>

/* Call first: sets the locale, the file mode mask and the like. Gives the arguments as UTF-8. */
struct strings sys_init(int argc, char **argv);
/* Undoes what sys_init changed, before the user's command starts. */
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
/* Confines this process and its children to `count` cores, where the system allows that. */
void sys_limit_cores(unsigned count);
double sys_seconds(void);

/* A path as this system's users and programs write it. NULL stays NULL. */
const char *sys_native_path(const char *path);

enum standard_path {
    PLACE_SYSTEM_ROOT,
    /* The record of system wiring. Its path is fixed, so it is found whatever root and variables
     * the install had. */
    PLACE_SYSTEM_RECORD,
    PLACE_USER_ROOT,  /* may be NULL */
    PLACE_SPARE_ROOT, /* a second root for this user, at a short and plain path */
    PLACE_SYSTEM_LIBRARIES,
};
/* The default roots in the home folders of this account and of sudo's caller, whatever HOME and
 * XDG_DATA_HOME say. */
struct strings sys_account_roots(void);
const char *sys_place(enum standard_path place);

/* The terminal's width, or 0 if `file` is no terminal. */
unsigned sys_terminal_width(FILE *file);

#endif
