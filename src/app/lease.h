/* An elevated Windows program ignores the loader's variables, so `run` registers its driver for the
 * length of the command. A machine-wide lock keeps two runs apart. A watcher process waits for that
 * lock, and undoes the registration if the run was killed; failing that, the next command does. */
#ifndef APP_LEASE_H
#define APP_LEASE_H

#include "app/app.h"

/* The hidden command that runs the watcher. */
#define LEASE_COMMAND "watch-run"

bool lease_needed(void);

/* Adds a variable to `env` that lets a nested run take a lease of its own. */
bool lease_begin(const struct app *app, const struct receipt *receipt, struct strings *env,
                 struct err *e);
bool lease_end(struct err *e);

/* Undoes the leases whose runs have died. With `wait`, it first outlasts the one at our depth. */
bool lease_recover(bool wait, struct err *e);

#endif
