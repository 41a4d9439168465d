/* What store/derive writes into each copy of the wrapper library. */
#ifndef GUEST_WRAPPER_SETTINGS_H
#define GUEST_WRAPPER_SETTINGS_H

/* Raise the number when the library gains a fix. Trees then get it, with no download. */
#define WRAPPER_MARK "ocl-setup wrapper settings 2"

enum { WRAPPER_PATH_ROOM = 4096, WRAPPER_SHIMS = 2 };

struct wrapper_settings {
    char mark[sizeof WRAPPER_MARK]; /* by which they are found in the file */
    char driver[WRAPPER_PATH_ROOM];
    char shims[WRAPPER_SHIMS][WRAPPER_PATH_ROOM]; /* that load it, to try in turn; or "" */
    char files[WRAPPER_PATH_ROOM];   /* a folder that is laid out like the machine's "/" */
    char headers[WRAPPER_PATH_ROOM]; /* a folder for Clang to search, or "" */
};

#endif
