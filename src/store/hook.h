/* The hook is a .pth file that gives one Python interpreter its wiring as it starts, so the user
 * need not activate anything. plan/hook.c makes its text. */
#ifndef STORE_HOOK_H
#define STORE_HOOK_H

#include "host/python.h"

/* What the hook must do for this interpreter, whichever runtime is wired. */
struct hook {
    const char *path;
    struct strings dll_folders; /* folders to add to the DLL search */
    struct strings libraries;   /* libraries to preload */
};

const char *hook_path(const struct python *python);
struct hook hook_inspect(const struct python *python);

#endif
