/* The Python environment or prefix that --python or --prefix names: the runtimes that are in it,
 * and the changes that let its programs use what is wired. */
#ifndef APP_ENVIRONMENT_H
#define APP_ENVIRONMENT_H

#include "app/app.h"
#include "host/python.h"
#include "wire/repairs.h"

struct environment {
    const struct python *python; /* or NULL */
    struct strings prefixes;     /* empty if neither option was given */
};

struct found_runtime {
    const struct runtime *runtime;
    const char *library, *prefix;
    const char *version; /* or NULL if no package manager has left word of it */
};
LIST_TYPE(found_runtime_list, const struct found_runtime);

bool environment_open(const struct app *app, struct environment *out, struct err *e);

/* NULL if the environment does not have that runtime. */
const struct found_runtime *environment_find(const struct environment *environment,
                                             const struct runtime *runtime);

/* Makes libraries that are copies of one another one library. */
bool environment_join_copies(const char *folder, struct repairer *repairer, struct err *e);

/* Does that in each prefix, and gives the interpreter the variables. */
bool environment_adapt(const struct environment *environment, const struct strings *variables,
                       const char *earlier, struct repairer *repairer, struct err *e);

#endif
