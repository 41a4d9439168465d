/* The hook: a .pth file that gives one Python interpreter its wiring, with nothing activated.
 * plan/hook.c makes its text. */
#ifndef STORE_HOOK_H
#define STORE_HOOK_H

#include "host/python.h"

/* What it must do for this interpreter, whatever is wired. */
struct hook {
    const char *path;
    struct strings dll_folders; /* to add to the search */
    struct strings libraries;   /* to load first */
};

const char *hook_path(const struct python *python);
struct hook hook_inspect(const struct python *python);

#endif
