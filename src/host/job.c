#include "host/job.h"

#include "base/path.h"
#include "base/text.h"
#include "ci/service.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"
#include "os/writer.h"

enum privilege host_privilege(void)
{
    if (sys_is_root())
        return PRIVILEGE_ROOT;
    return sys_target()->has_sudo && ci_detected() && writer_sudo_works() ? PRIVILEGE_SUDO
                                                                          : PRIVILEGE_NONE;
}

struct strings host_job_roots(void)
{
    const char *cache = ci_tool_cache(), *own = sys_place(PLACE_USER_ROOT);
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
