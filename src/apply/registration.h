/* An elevated Windows program ignores the loader's variables, so `run` registers its driver for the
 * length of the command. A machine-wide lock keeps two such runs apart. A watcher process waits for
 * that lock, and undoes the registration if the run was killed; if the watcher is killed too, the
 * next command does. */
#ifndef APPLY_REGISTRATION_H
#define APPLY_REGISTRATION_H

#include "base/events.h"
#include "state/read.h"

/* The hidden command that runs the watcher. */
#define REGISTRATION_COMMAND "watch-run"

bool registration_begin(const struct state *state, const struct wiring *wiring,
                        struct events *events, struct err *e);

/* Does nothing if this process has not registered anything. */
bool registration_end(struct err *e);

/* Undoes the registrations of runs that have died. */
bool registration_end_dead(const struct state *state, struct err *e);

/* The main function of the watcher process. */
bool registration_watch(struct err *e);

#endif
