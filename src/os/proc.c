/* The parts of proc.h that are the same on every system. */
#include "os/proc.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/sys.h"

#include <stdlib.h>
#include <string.h>

void proc_args(struct proc *proc, ...)
{
    va_list args;
    va_start(args, proc);
    for (const char *argument; (argument = va_arg(args, const char *));)
        list_add(&proc->argv, argument);
    va_end(args);
}

/* On Windows, the names of variables ignore case, and some start with `=`. */
static const char *name_of(const char *entry)
{
    const char *name = str_slice(entry, *entry ? 1 + strcspn(entry + 1, "=") : 0);
    return target_fold(sys_target(), name);
}

struct strings proc_environment(const struct strings *current, const struct strings *changes)
{
    struct strings names = {0}, result = {0};
    for (size_t i = changes->count; i--;) {
        const char *change = changes->items[i];
        if (strchr(change, '=') && !str_listed(&names, name_of(change)))
            list_add(&result, change);
        list_add(&names, name_of(change));
    }
    LIST_EACH (const char, entry, current)
        if (!str_listed(&names, name_of(entry)))
            list_add(&result, entry);
    return result;
}

const char *proc_variable(const struct strings *changes, const char *name)
{
    struct strings entries = sys_environment();
    list_extend(&entries, changes);
    const char *wanted = name_of(name), *value = NULL;
    size_t length = strlen(name);
    LIST_EACH (const char, entry, &entries)
        if (strcspn(entry, "=") == length && str_equal(name_of(entry), wanted))
            value = entry[length] ? entry + length + 1 : NULL;
    return value;
}

const char *proc_find_conda(void)
{
    /* A shell's `micromamba` and `conda` are often functions, with the program in a variable. */
    const char *programs[] = {proc_find("micromamba"), sys_env("MAMBA_EXE"), proc_find("conda"),
                              sys_env("CONDA_EXE"), proc_find("mamba")};
    for (size_t i = 0; i < COUNT(programs); i++)
        if (programs[i])
            return programs[i];
    /* GitHub's Windows runners have a conda that is not on PATH. */
    const char *own =
        str_format("%s/conda%s", sys_target()->venv_programs, sys_target()->program_suffix);
    own = sys_env("CONDA") ? path_join(fs_resolve(sys_env("CONDA")), own) : NULL;
    return own && fs_kind_followed(own) == FS_FILE ? own : NULL;
}

static struct strings read_vector(unsigned long id, const char *name)
{
    struct buf bytes = {0};
    struct strings items = {0};
    fs_read(str_format("/proc/%lu/%s", id, name), &bytes, &(struct err){0});
    for (size_t at = 0; at < bytes.size; at += strlen(bytes.data + at) + 1)
        list_add(&items, str_copy(bytes.data + at));
    buf_release(&bytes);
    return items;
}

bool proc_parent(struct ancestor *process)
{
    const char *status = fs_read_text(str_format("/proc/%lu/status", process->id));
    const char *line = status ? strstr(status, "\nPPid:") : NULL;
    unsigned long id = line ? strtoul(line + strlen("\nPPid:"), NULL, 10) : 0;
    *process = (struct ancestor){id, read_vector(id, "cmdline"), read_vector(id, "environ")};
    return id;
}
