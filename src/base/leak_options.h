/* LSAN_OPTIONS, which programs built with -fsanitize=address read. We add one option to it, which
 * includes a file of ours only if that file exists. So removing the file breaks nothing. */
#ifndef BASE_LEAK_OPTIONS_H
#define BASE_LEAK_OPTIONS_H

#include "base/str.h"

#define LEAK_VARIABLE "LSAN_OPTIONS"
#define LEAKS_FOLDER "leak-suppressions" /* holds the files that our option includes */

struct leak_options {
    struct strings own;       /* the user's options, each as it was written */
    const char *suppressions; /* the user's file of suppressions, or NULL */
    bool includes;            /* the user's options include a file of further options */
};

/* `value` may be NULL. */
struct leak_options leak_options_parse(const char *value);

/* "NAME=PATH", quoted if it must be; NULL if no quotes can hold the path. */
const char *leak_options_path(const char *name, const char *path);

#endif
