#include "wire/scope.h"

bool scope_decide(const struct scope_facts *facts, bool *system, const char **why_not,
                  struct err *e)
{
    *system = false;
    *why_not = NULL;
    if (facts->wanted == SCOPE_JOB)
        return true;
    if (facts->privilege == PRIVILEGE_NONE) {
        if (facts->wanted == SCOPE_AUTO)
            return true;
        err_set(e, ERR_DISK, "--scope system needs root, or passwordless sudo in CI");
        return err_fix(e, "run it with sudo, or use --scope job");
    }
    if (!facts->unsafe_part) {
        *system = true;
        return true;
    }
    *why_not = str_format("other users can write %s, so machine-wide wiring must not point into %s",
                          facts->unsafe_part, facts->system_root);
    if (facts->wanted == SCOPE_AUTO)
        return true;
    err_set(e, ERR_DISK, "%s", *why_not);
    return err_fix(e, "choose a --root that only you or root can write, or use --scope job");
}
