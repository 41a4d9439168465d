/* What every command is given. Each file in app/ is one command: it takes that command's request,
 * reads the state, has plans made and applied, and gives a result for cli/ to print. */
#ifndef APP_APP_H
#define APP_APP_H

#include "apply/transaction.h"
#include "resolve/release.h"

struct app {
    struct events *events;
    struct catalog catalog;
    const char *catalog_file;  /* --catalog, or NULL */
    const char *root;          /* --root made absolute, or NULL */
    const char *root_as_given; /* with its links not resolved */
    struct strings arguments;  /* of this process, as the user gave them */
};

/* `root` and `catalog_file` may each be NULL. */
bool app_init(struct app *app, const char *root, const char *catalog_file, struct events *events,
              struct err *e);

/* Reads words such as NAME@VERSION. A `lock` file, unless it is NULL, replaces the catalogue's
 * releases, and says what `auto` or no word at all stands for. */
bool app_read_runtimes(struct app *app, const struct strings *words, const char *lock,
                       struct request_list *out, struct err *e);

/* Makes absolute a path that the user has told us to write to. As root, refuses a path through
 * another user's planted link. */
bool app_resolve(const char *path, const char **out, struct err *e);

/* Reads the state, and starts a transaction on it. The query's catalogue and root are filled in. */
struct transaction app_begin(const struct app *app, struct state_query query, bool dry_run);

struct checker app_checker(const struct app *app, const struct state *state,
                           const struct check_request *request);

/* The GPU profile called `named`, or the one in use if `named` is NULL. `*out` is NULL if there is
 * none. */
bool app_profile(const struct state *state, const char *named, const struct profile **out,
                 struct err *e);

/* Whether --sanitize is in force: for an enclosing `run`, the CI job, or the runtime in use. */
bool app_sanitizes(const struct state *state);

/* A resolver that knows no root yet, with a fetcher of its own. Call fetcher_release afterwards. */
bool app_resolver(const struct app *app, const struct sources *sources, const struct target *target,
                  struct resolver *out, struct err *e);

#endif
