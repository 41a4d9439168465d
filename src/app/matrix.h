/* `matrix`: one command for each pair of a Python version and a runtime. */
#ifndef APP_MATRIX_H
#define APP_MATRIX_H

#include "app/app.h"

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
bool matrix_plan(const struct app *app, struct matrix *out, struct err *e);

/* False only if it could not be run at all. */
bool matrix_run(struct app *app, struct matrix *matrix, struct err *e);

#endif
