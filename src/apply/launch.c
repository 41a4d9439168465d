#include "apply/launch.h"

#include "base/path.h"
#include "base/text.h"
#include "os/fs.h"
#include "os/lock.h"
#include "os/proc.h"

#include <string.h>

#define STARTUP_VARIABLE "BASH_ENV"

/* bash reads the file that BASH_ENV names as it starts. On CircleCI that file exports the job's
 * variables, which would replace the command's. So bash gets a file that reads the job's, and then
 * gives the command's variables back the values with which that shell was started. */
static const char *startup_script(const char *original, const struct strings *env)
{
    struct buf before = {0}, after = {0};
    LIST_EACH (const char, change, env) {
        const char *name = str_before(change, "=");
        /* Skip lists of folders, which the job's file may rightly add to. */
        if (str_ends(name, "PATH") || !str_is_variable_name(name))
            continue;
        buf_addf(&before, "_ocl_setup_%s=${%s+=$%s}\n", name, name, name);
        buf_addf(&after,
                 "case $_ocl_setup_%s in =*) export %s=\"${_ocl_setup_%s#=}\" ;; *) unset %s ;; "
                 "esac; unset _ocl_setup_%s\n",
                 name, name, name, name, name);
    }
    return str_format("%s. %s\n%s", buf_finish(&before), text_shell_word(original),
                      buf_finish(&after));
}

/* A command hands variables to later steps by appending to the file in BASH_ENV. So copy what it
 * appended to our file into the job's. */
static bool pass_on_additions(const char *path, const char *script, const char *original,
                              struct err *e)
{
    const char *now = fs_read_text(path);
    const char *added = now && str_starts(now, script) ? now + strlen(script) : now;
    return !added || !*added || fs_append(original, added, e);
}

bool launch_command(struct launch *launch, struct err *e)
{
    const char *original = proc_variable(&launch->env, STARTUP_VARIABLE), *scratch = NULL;
    const char *startup = NULL, *script = NULL;
    bool has_startup = original && fs_kind_followed(original) == FS_FILE;
    struct proc proc = {.argv = launch->command};
    if (has_startup)
        original = fs_resolve(original);
    list_extend(&proc.env, &launch->env);
    if (has_startup && !fs_make_scratch(&scratch, e))
        return false;
    if (has_startup) {
        startup = path_join(scratch, "bash-env");
        script = startup_script(original, &launch->env);
        list_add(&proc.env, str_format(STARTUP_VARIABLE "=%s", startup));
    }
    LIST_EACH (const char, tree, &launch->leases)
        lock_pass_on(tree);
    bool ok = (!startup || fs_write(startup, script, strlen(script), e)) &&
              proc_hand_over(&proc, &launch->status, e) &&
              (!startup || pass_on_additions(startup, script, original, e));
    fs_drop_scratch(scratch);
    return ok;
}
