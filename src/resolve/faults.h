/* Keeps trees that are known to compute wrongly out of use. */
#ifndef RESOLVE_FAULTS_H
#define RESOLVE_FAULTS_H

#include "resolve/release.h"

/* Whether the catalogue says that this release computes wrongly. If so, `e` describes the fault, in
 * a message that starts with `whose`, such as "the installed". */
bool faults_find(const struct runtime *runtime, const struct release *release, const char *whose,
                 struct err *e);

/* Fails if a lock file pins a faulty tree. With `rebuilds_faults` in the sources, it warns instead,
 * and changes the request to ask for that tree as VERSION.faulty. */
bool faults_vet_lock(const struct resolver *resolver, struct request *request, struct err *e);

/* Fails if the wiring in use gives programs a faulty tree, a tree whose wrapper lacks a fix, or a
 * layer whose simulator is gone. The runtimes in `replaced` do not count. */
bool faults_vet_wiring(const struct state *state, const struct strings *replaced, struct err *e);
/* The same for the programs that this process starts. Inside `run` it always passes, since those
 * programs do not use the wiring. */
bool faults_vet_in_use(const struct state *state, struct err *e);

#endif
