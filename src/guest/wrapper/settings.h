/* The settings that store/derive.c writes into each copy of the wrapper library. */
#ifndef GUEST_WRAPPER_SETTINGS_H
#define GUEST_WRAPPER_SETTINGS_H

/* Raise the number when the library gains a fix. Installed trees then get the new wrapper, with no
 * download. */
#define WRAPPER_MARK "ocl-setup wrapper settings 2"

enum { WRAPPER_PATH_ROOM = 4096, WRAPPER_SHIMS = 2 };

struct wrapper_settings {
    char mark[sizeof WRAPPER_MARK]; /* locates these settings in the library's file */
    char driver[WRAPPER_PATH_ROOM];
    /* Libraries with no code that load the driver and its dependencies, to try in turn; or "". */
    char shims[WRAPPER_SHIMS][WRAPPER_PATH_ROOM];
    char files[WRAPPER_PATH_ROOM];   /* a folder that is laid out like the machine's "/" */
    char headers[WRAPPER_PATH_ROOM]; /* a folder for Clang to search, or "" */
};

#endif
