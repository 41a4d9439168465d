#include "wire/scope.h"

bool scope_decide(const struct scope_facts *facts, bool *system, const char **warning,
                  struct err *e)
{
    bool elevated = facts->target->elevation_hides_variables && facts->privilege == PRIVILEGE_ROOT;
    *system = facts->wanted != SCOPE_JOB && facts->privilege != PRIVILEGE_NONE;
    *warning = NULL;
    if (facts->wanted == SCOPE_JOB && elevated) {
        err_set(e, ERR_USAGE,
                "--scope job cannot work here: this job is elevated, and the OpenCL "
                "loader ignores OCL_ICD_FILENAMES in an elevated process");
        return err_fix(e, "use --scope system, or `ocl-setup run` for one command");
    }
    if (facts->wanted == SCOPE_SYSTEM && !*system) {
        err_set(e, ERR_DISK, "--scope system needs %s", facts->target->privilege_name);
        return err_fix(e, "run it %s, or use --scope job", facts->target->privilege_advice);
    }
    if (!*system || !facts->unsafe_part)
        return true;
    const char *danger =
        str_format("other users can write %s, so machine-wide wiring %s not point into %s",
                   facts->unsafe_part, elevated ? "should" : "must", facts->folder);
    if (facts->wanted == SCOPE_SYSTEM && !elevated) {
        err_set(e, ERR_DISK, "%s", danger);
        return err_fix(e, "choose a --root that only you or root can write, or use --scope job");
    }
    *system = elevated;
    *warning = str_format(
        "%s: %s", elevated ? "an elevated job needs the registry" : "using job scope", danger);
    return true;
}
