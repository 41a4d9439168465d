/* `summary`: what the programs of this job did. `run` says the same of its command. */
#ifndef APP_SUMMARY_H
#define APP_SUMMARY_H

#include "app/app.h"
#include "like/record.h"

/* The record that this process's programs belong to: an enclosing `run`'s, else the job's. NULL if
 * there is none. */
const char *summary_find_record(const struct state *state, struct rules *rules);

struct summary {
    struct rules rules;
    struct record record;
};

/* `asked` adds to the record's own rules. It fails if nothing records this job. */
bool app_summary(const struct app *app, const struct rules *asked, struct summary *out,
                 struct err *e);

/* Tells of each finding: as an error if it fails the job, else as a warning. */
void summary_tell(const struct summary *summary, struct events *events);

#endif
