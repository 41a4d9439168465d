/* The CI system that this job runs on. Where there is none, or it lacks a facility, a call does
 * nothing. Some systems take commands from the job's log: those lines are added to `log`, and must
 * be printed as they are. */
#ifndef CI_SERVICE_H
#define CI_SERVICE_H

#include "base/err.h"
#include "base/events.h"

/* Whether this is a CI job at all, even on a system that has no facility for us. */
bool ci_detected(void);

/* Whether the machine serves only this job, and is then thrown away. */
bool ci_is_single_use(void);

/* The system's name if it passes variables on to the very next step, or else NULL. */
const char *ci_passes_variables(void);

/* The variables, of every system, that name the files for a step's outputs and summary. */
struct strings ci_result_file_variables(void);

/* `variables` and `outputs` are "NAME=value". */
bool ci_export(const struct strings *variables, struct strings *log, struct err *e);
bool ci_add_to_path(const char *folder, struct strings *log, struct err *e);
bool ci_set_outputs(const struct strings *outputs, struct strings *log, struct err *e);
bool ci_add_summary(const char *markdown, struct strings *log, struct err *e);

/* `level` is "error" or "warning". `fix` may be NULL. */
void ci_annotate(const char *level, const char *cause, const char *fix, struct source_line place,
                 struct strings *log);
/* The prefix that turns a log line into such an annotation, or NULL. The rest of the line must need
 * no escaping. */
const char *ci_annotation_start(const char *level);

/* A folder of ours that the runner removes when the job ends, or NULL. It may not exist yet. */
const char *ci_job_folder(void);
/* An id that is unique to this job, or NULL if the system gives none. */
const char *ci_job_id(void);
/* A path in ci_job_folder() that is unique to this job, or NULL. */
const char *ci_job_marker(void);

/* The folder that the job's sources are checked out in, or NULL. */
const char *ci_workspace(void);

/* The runner's folder for tools, which outlives the job; or NULL. */
const char *ci_tool_cache(void);

#endif
