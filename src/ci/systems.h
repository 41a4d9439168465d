/* The table of CI systems. To support another, add its row to systems.c. */
#ifndef CI_SYSTEMS_H
#define CI_SYSTEMS_H

#include "base/events.h"
#include "ci/shell.h"

/* One way to send data to the CI system. If `format` is NULL, the system lacks that facility. */
struct ci_channel {
    format_line *format;
    const char *file_variable; /* names the file to append to; NULL if lines go to the job's log */
};

/* A text is NULL where the system has no such thing. Lists are separated by spaces. */
struct ci_system {
    const char *name;
    const char *marker; /* a variable that is set, and not to "0" or "false", in its jobs */
    /* Whether to use this system's facilities. The first active row is the current system. If this
     * is NULL, the row is active whenever `marker` is set. */
    bool (*is_active)(void);

    struct ci_channel variables, path, outputs;
    bool exports_between_stages; /* only a later stage gets the variables, not the next step */

    /* The summary is appended to the file that a variable names, or else uploaded by a log line. */
    const char *summary_variable;
    const char *(*upload_summary)(const char *path);
    /* Returns the log line for an annotation. */
    const char *(*annotate)(const char *level, const char *text, struct source_line place);

    const char *single_use;          /* "NAME=value" on a machine that serves only this job */
    const char *temp_variable;       /* names a folder that is removed when the job ends */
    const char *identity_variables;  /* together they tell one job from another */
    const char *tool_cache_variable; /* names a folder that outlives the job */
    const char *workspace_variable;  /* names the checkout */
};
LIST_TYPE(ci_system_list, const struct ci_system);

struct ci_system_list ci_systems(void);

#endif
