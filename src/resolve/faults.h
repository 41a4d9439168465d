/* Keeps trees that are known to compute wrongly out of use. */
#ifndef RESOLVE_FAULTS_H
#define RESOLVE_FAULTS_H

#include "resolve/release.h"

/* Whether the catalogue knows a fault of this release. If so, `e` names it, after `whose`, which is
 * like "the installed". */
bool faults_find(const struct runtime *runtime, const struct release *release, const char *whose,
                 struct err *e);

/* Fails if a lock pins such a tree. Where the sources allow it to be rebuilt, it warns instead, and
 * changes the request to a tree of another name. */
bool faults_vet_lock(const struct resolver *resolver, struct request *request, struct err *e);

/* Fails if programs would get such a tree, or one that lacks a fix of ours, through the wiring in
 * use. The runtimes in `replaced` do not count. */
bool faults_vet_wiring(const struct state *state, const struct strings *replaced, struct err *e);
/* The same for what this process's programs get. Inside `run`, the wiring says nothing. */
bool faults_vet_in_use(const struct state *state, struct err *e);

#endif
