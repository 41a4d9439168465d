/* `run`: one command gets one runtime, through its environment alone. */
#ifndef APP_RUN_H
#define APP_RUN_H

#include "app/app.h"

/* How to get and check a runtime for a command. `matrix` and `reproduce` take these too. */
struct run_options {
    struct sources sources;
    struct check_request check;
    bool no_check, verify, dry_run;
    bool build_kit;
    struct rules rules;
    struct strings
        with; /* packages for a Python environment of the command's own, as the user typed them */
    struct request_list addons;
    const char *like;              /* a profile as the user named it; NULL for the one in use */
    const struct profile *profile; /* if set, it overrides `like` */
    bool no_kernel_cache;
    bool drops_addons;        /* the command does not get the add-ons that are in use */
    const char *kernel_cache; /* or NULL */
};

struct run {
    struct tree *tree;
    struct tree_list addons;
    struct strings env;    /* changes for the command, as for struct proc */
    struct strings leases; /* the trees that no uninstall can remove while we run */
    struct step_list steps;
    struct strings choosers; /* the names of the variables that give it its runtime */
    const char *venv;        /* its Python environment, or NULL */
    const char *scratch;     /* to remove afterwards, or NULL */
    const char *record;      /* the folder that records what the command does, or NULL */
    struct rules rules;      /* the rules by which that record is judged */
};

/* Installs the runtime if no root has it, locks it against removal, and checks it. With `request`
 * NULL, takes the runtime in use, or else `auto`. It does not start the command. If `out` has a
 * scratch folder already, that is kept. Call run_finish afterwards, whatever happened. */
bool run_prepare(const struct app *app, const struct run_options *options,
                 const struct request *request, struct run *out, struct err *e);

/* Adds an add-on's variables, and installs it if no root has it. */
bool run_add_addon(const struct app *app, const struct run_options *options,
                   const struct request *addon, struct run *run, struct err *e);
/* The same for the build kit, except that the machine's own headers will do if the kit cannot be
 * downloaded. */
bool run_add_kit(const struct app *app, const struct run_options *options, struct run *run,
                 struct err *e);

/* Runs the command, and sets `status` unless it fails before that. */
bool run_command(const struct app *app, const struct run *run, const struct strings *command,
                 int *status, struct err *e);
void run_finish(const struct app *app, const struct run *run);

#endif
