/* A small solver, for conda versions that the catalogue lacks. */
#ifndef FETCH_FIND_CONDA_SOLVER_H
#define FETCH_FIND_CONDA_SOLVER_H

#include "fetch/find/conda_index.h"

/* Picks the newest records that satisfy the lookup, and those of their dependencies that it names.
 * It never backtracks. It chooses none if there is no such version, and fails with ERR_DOWNLOAD if
 * there is one but it finds no consistent set. */
bool conda_solve(struct conda_index *index, const struct lookup *lookup, struct json_list *chosen,
                 struct err *e);

/* Reads what `create --dry-run --json` printed as conda or mamba failed. */
struct conda_refusal {
    bool absent;        /* the channel has no such version of a seed */
    const char *reason; /* else why its solver gave up; NULL if the failure was not the solver's */
};
struct conda_refusal conda_read_refusal(const char *output, const struct strings *seeds);

#endif
