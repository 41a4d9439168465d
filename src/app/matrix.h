/* `matrix`: one command for each pair of a Python version and a runtime. */
#ifndef APP_MATRIX_H
#define APP_MATRIX_H

#include "app/relay.h"
#include "app/run.h"
#include "python/python_spec.h"

struct matrix_request {
    const char *pythons, *runtimes; /* lists, as the user wrote them; the second may be NULL */
    struct strings command;
    const char *logs, *lock; /* each may be NULL */
    unsigned jobs;           /* or 0 */
    double cell_timeout;     /* or 0 */
    struct run_options run;
};

enum cell_outcome {
    CELL_PASSED,
    CELL_FAILED,
    CELL_TIMED_OUT,
    CELL_BROKEN, /* its command never ran */
    CELL_CANCELLED,
    CELL_NOT_STARTED,
};

/* A cell is one pair of a Python version and a runtime. */
struct cell {
    const char *python, *runtime; /* as the user named them */
    enum cell_outcome outcome;
    const char *problem; /* NULL if it passed */
    struct strings warnings;
    struct relayed_list errors; /* the errors that its `run` reported, such as faults in kernels */
    int status;
    double seconds;
    const char *output;       /* the end of its log */
    const char *log, *report; /* files, or NULL */
    /* What the cell really ran with. Each may be NULL. */
    const char *interpreter, *python_version, *runtime_version, *platform, *device;
};
LIST_TYPE(cell_list, struct cell);

struct matrix {
    struct python_spec_list pythons;
    struct strings runtimes;
    struct strings addons;  /* the add-ons named among the runtimes; every cell gets them */
    struct cell_list cells; /* all cells of the first Python, then of the next */
    const char *logs;
};

/* Parses the request's lists into cells. It runs nothing. */
bool matrix_plan(const struct app *app, const struct matrix_request *request, struct matrix *out,
                 struct err *e);
/* False only if the matrix could not be run at all. Hold interrupts around the call, to get the
 * results of a cancelled matrix. */
bool matrix_run(const struct app *app, const struct matrix_request *request, struct matrix *matrix,
                struct err *e);

#endif
