/* `summary`: what the programs of this job did. `run` reports the same for its own command. */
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
    size_t undone; /* launches that were chosen for a replay, and got none */
};

/* Waits for the record's replays, as replays_wait does, reads the record, and finds the source line
 * of each fault. `is_simulated` says that the programs ran on a simulator, and so needed no
 * replay. */
void summary_read(const char *folder, double patience, bool is_simulated, struct events *events,
                  struct summary *summary);

/* `asked` adds to the record's own rules. It fails if nothing records this job. */
bool app_summary(const struct app *app, const struct rules *asked, struct summary *out,
                 struct err *e);

/* Tells of each finding: as an error if it fails the job, else as a warning. */
void summary_tell(const struct summary *summary, struct events *events);

#define CUT_SHORT_ADVICE                                                                           \
    "A bug can hide in what was cut short. Test those kernels at a smaller size."

/* How well --sanitize checked the kernels that were launched. */
struct coverage {
    size_t kernels[ONLY_GUARDED + 1]; /* counts, indexed by each kernel's best kind of replay */
    struct recorded_list cut_short, unreplayed;
    const char *text; /* the counts in words; NULL if nothing was sanitized */
};
struct coverage summary_coverage(const struct summary *summary);

#endif
