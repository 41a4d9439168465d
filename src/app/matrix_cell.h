/* One cell of a matrix: its environment, its command and its report. */
#ifndef APP_MATRIX_CELL_H
#define APP_MATRIX_CELL_H

#include "app/matrix.h"
#include "python/venv.h"

struct cell_job {
    const struct app *app;
    const struct matrix_request *request;
    struct cell *cell;
    const char *folder;     /* holds all the cell's files except its log and its report */
    const char *stem;       /* the path of the log and the report, less the extension */
    struct strings env;     /* changes to the environment of its installers and its command */
    struct strings scripts; /* Python scripts of other environments */
    struct strings addons;

    struct venv venv;
    struct log_file log;
};

/* Call these in order. After a failure, go straight to cell_end. */
void cell_begin(struct cell_job *job);
bool cell_install(struct cell_job *job, const struct python *python, const struct strings *packages,
                  struct err *e);
/* `runtime` is RUNTIME@VERSION. */
bool cell_run(struct cell_job *job, const char *runtime, struct err *e);
/* `failure` has ERR_NONE if it passed. `runtime` is NULL if its command never ran. */
void cell_end(struct cell_job *job, const char *runtime, const struct err *failure);

#endif
