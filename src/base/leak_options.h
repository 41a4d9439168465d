/* LeakSanitizer's variable, which programs built with -fsanitize=address read. We add one option
 * to it: to include a file of ours if that exists, so that removing the file breaks nothing. */
#ifndef BASE_LEAK_OPTIONS_H
#define BASE_LEAK_OPTIONS_H

#include "base/str.h"

#define LEAK_VARIABLE "LSAN_OPTIONS"
#define LEAKS_FOLDER "leak-suppressions" /* holds each file of ours that it includes */

struct leak_options {
    struct strings own;       /* the user's options, each as it was written */
    const char *suppressions; /* the file that they name, or NULL */
    bool includes;            /* they include a file of further options */
};

/* `value` may be NULL. */
struct leak_options leak_options_parse(const char *value);

/* "NAME=PATH", quoted if it must be; NULL if no quotes can hold the path. */
const char *leak_options_path(const char *name, const char *path);

#endif
