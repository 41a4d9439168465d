#include "host/job.h"

#include "base/path.h"
#include "base/text.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"
#include "os/writer.h"

static bool in_ci(void)
{
    static const char *const VARIABLES[] = {"CI",       "GITHUB_ACTIONS", "TF_BUILD",
                                            "CIRCLECI", "GITLAB_CI",      "JENKINS_URL"};
    for (size_t i = 0; i < COUNT(VARIABLES); i++) {
        const char *value = sys_env(VARIABLES[i]);
        if (value && !str_equal(value, "0") && !str_equal(str_lower(value), "false"))
            return true;
    }
    return false;
}

enum privilege host_privilege(void)
{
    if (sys_is_root())
        return PRIVILEGE_ROOT;
    return sys_target()->has_sudo && in_ci() && writer_sudo_works() ? PRIVILEGE_SUDO
                                                                    : PRIVILEGE_NONE;
}

struct strings host_job_roots(void)
{
    const char *cache = sys_env("RUNNER_TOOL_CACHE"), *own = sys_place(PLACE_USER_ROOT);
    if (!cache)
        cache = sys_env("AGENT_TOOLSDIRECTORY");
    struct strings roots = {0};
    if (cache)
        list_add(&roots, fs_resolve(path_join(cache, "ocl-setup")));
    if (own)
        str_list_once(&roots, fs_resolve(own));
    return roots;
}

const char *host_shell(void)
{
    return sys_env("MSYSTEM") ? "sh" : sys_target()->default_shell;
}

const char *host_eval_command(const char *root)
{
    const char *found = proc_find("ocl-setup"), *self = sys_self();
    bool on_path = found && str_equal(fs_resolve(found), self);
    if (str_equal(host_shell(), "pwsh"))
        return str_format("& %s env --shell pwsh%s%s | Invoke-Expression",
                          on_path ? "ocl-setup" : text_pwsh_word(sys_native_path(self)),
                          root ? " --root " : "",
                          root ? text_pwsh_word(sys_native_path(root)) : "");
    return str_format("eval \"$(%s env%s%s)\"", on_path ? "ocl-setup" : text_shell_word(self),
                      root ? " --root " : "", root ? text_shell_word(root) : "");
}
