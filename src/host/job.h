/* What kind of job this is, and the folders that go with it. */
#ifndef HOST_JOB_H
#define HOST_JOB_H

#include "base/str.h"

enum privilege { PRIVILEGE_NONE, PRIVILEGE_SUDO, PRIVILEGE_ROOT };

/* sudo is tried only in CI. Elsewhere a user who is not root has PRIVILEGE_NONE. */
enum privilege host_privilege(void);

/* The default roots for job scope, best first: the runner's tool cache, the user's data folder. */
struct strings host_job_roots(void);

/* "sh", or "pwsh" on Windows outside Git Bash. */
const char *host_shell(void);
/* The command that loads the variables of `root` into that shell. With NULL, those of the default
 * roots. */
const char *host_eval_command(const char *root);

#endif
