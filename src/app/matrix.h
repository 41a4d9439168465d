/* `matrix`: one command for each pair of a Python version and a runtime. */
#ifndef APP_MATRIX_H
#define APP_MATRIX_H

#include "app/run.h"

struct matrix_request {
    const char *pythons, *runtimes; /* lists, as the user wrote them; the second may be NULL */
    struct strings with, command;
    const char *logs;    /* or NULL */
    unsigned jobs;       /* or 0 */
    double cell_timeout; /* or 0 */
    struct run_options run;
};

struct cell {
    const char *python, *runtime; /* as the user named them */
    enum {
        CELL_PASSED,
        CELL_FAILED,
        CELL_TIMED_OUT,
        CELL_BROKEN
    } outcome;           /* broken: it never ran */
    const char *problem; /* NULL if it passed */
    int status;
    double seconds;
    const char *output;       /* the end of its log */
    const char *log, *report; /* files; only a cell that ran and failed has a report */
};
LIST_TYPE(cell_list, struct cell);

struct matrix {
    struct strings pythons, runtimes;
    struct cell_list cells; /* Python by Python */
    const char *logs;
};

/* Only reads the lists. */
bool matrix_plan(const struct app *app, const struct matrix_request *request, struct matrix *out,
                 struct err *e);

/* False only if it could not be run at all. */
bool matrix_run(const struct app *app, const struct matrix_request *request, struct matrix *matrix,
                struct err *e);

#endif
