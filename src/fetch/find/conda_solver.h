/* A small solver, for conda versions that the catalogue lacks. */
#ifndef FETCH_FIND_CONDA_SOLVER_H
#define FETCH_FIND_CONDA_SOLVER_H

#include "fetch/find/conda_index.h"

/* Picks the newest records of the lookup's packages, and of those dependencies that match
 * `lookup->names`. It never backtracks. If the version does not exist, `chosen` is empty. If it
 * exists but no consistent set is found, fails with ERR_DOWNLOAD. */
bool conda_solve(struct conda_index *index, const struct lookup *lookup, struct json_list *chosen,
                 struct err *e);

/* Why conda or mamba failed, from the output of `create --dry-run --json`. */
struct conda_refusal {
    bool absent;        /* the channel lacks that version of a requested package */
    const char *reason; /* else why its solver gave up; NULL if the failure was not the solver's */
};
struct conda_refusal conda_read_refusal(const char *output, const struct strings *seeds);

#endif
