#include "os/actor.h"

#include "base/path.h"
#include "base/text.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sys.h"

#include <stdlib.h>
#include <string.h>

enum { STEP_SECONDS = 300 };

struct step {
    const char *name, *path, *other;
    const void *data;
    size_t size;
    bool through_sudo; /* set on the privileged side */
};

static bool run_checked(struct proc *proc, struct err *e)
{
    proc->timeout = STEP_SECONDS;
    proc->steady = true;
    if (!proc_run(proc, e))
        return false;
    const char *said = text_last_lines(proc->log, 3);
    return proc->status == 0 ||
           err_set(e, ERR_DISK, "%s failed: %s", path_name(proc->argv.items[0]), said);
}

static bool perform(const struct step *step, struct err *e)
{
    const char *name = step->name, *path = step->path;
    if (str_equal(name, "write"))
        return fs_make_folders(path_parent(path), e) && fs_write(path, step->data, step->size, e);
    if (str_equal(name, "link"))
        return fs_make_folders(path_parent(path), e) && fs_link(path, step->other, e);
    if (str_equal(name, "copy"))
        return fs_make_folders(path_parent(path), e) && fs_copy(step->other, path, false, e);
    if (str_equal(name, "rename"))
        return fs_rename(path, step->other, e);
    if (str_equal(name, "chmod"))
        return fs_set_mode(path, (unsigned)strtoul(step->other, NULL, 8), e);
    if (str_equal(name, "mkdir"))
        return fs_make_folders(path, e);
    if (str_equal(name, "remove"))
        return fs_remove_tree(path, e);
    if (str_equal(name, "retire"))
        return fs_retire_tree(path, e);
    if (str_equal(name, "rmdir")) {
        fs_remove_if_empty(path);
        return true;
    }
    if (str_equal(name, "lend"))
        return fs_remove_tree(path, e) && fs_make_folders(path, e) &&
               (!step->through_sudo || fs_give_tree(path, strtoul(step->other, NULL, 10), e));
    if (str_equal(name, "adopt"))
        return (!step->through_sudo || fs_give_tree(path, 0, e)) &&
               fs_replace_tree(path, step->other, e);
    if (str_equal(name, "ldconfig")) {
        struct proc ldconfig = {0};
        const char *found = proc_find("ldconfig");
        /* -X: rebuild the cache, and leave the links in other packages' folders alone. */
        proc_args(&ldconfig, found ? found : "/sbin/ldconfig", "-X", NULL);
        return run_checked(&ldconfig, e);
    }
    return err_set(e, ERR_USAGE, "unknown step '%s'", name);
}

static bool act(struct actor actor, struct step step, struct err *e)
{
    step.other = step.other ? step.other : "-";
    if (!actor.sudo)
        return perform(&step, e);
    struct proc sudo = {.input = step.data, .input_size = step.size};
    proc_args(&sudo, proc_find("sudo"), "-n", "--", sys_self(), ACTOR_COMMAND, step.name, step.path,
              step.other, NULL);
    return run_checked(&sudo, e);
}

bool actor_sudo_works(void)
{
    struct proc sudo = {.timeout = 30};
    /* Asking about this very program also covers rules that allow only some commands. */
    proc_args(&sudo, proc_find("sudo"), "-n", "--", sys_self(), "--version", NULL);
    return sudo.argv.count && proc_run(&sudo, &(struct err){0}) && sudo.status == 0;
}

bool actor_write(struct actor actor, const char *path, const void *data, size_t size, struct err *e)
{
    bool same = fs_kind(path) == FS_FILE && fs_has_content(path, data, size);
    return same ||
           act(actor,
               (struct step){"write", path, str_format("%zu", size), .data = data, .size = size},
               e);
}

bool actor_write_text(struct actor actor, const char *path, const char *text, struct err *e)
{
    return actor_write(actor, path, text, strlen(text), e);
}

bool actor_link(struct actor actor, const char *path, const char *target, struct err *e)
{
    return str_equal(fs_link_target(path), target) ||
           act(actor, (struct step){"link", path, .other = target}, e);
}

bool actor_copy(struct actor actor, const char *from, const char *path, struct err *e)
{
    return (fs_kind(path) == FS_FILE && fs_same_content(from, path)) ||
           act(actor, (struct step){"copy", path, .other = from}, e);
}

bool actor_rename(struct actor actor, const char *from, const char *to, struct err *e)
{
    return act(actor, (struct step){"rename", from, .other = to}, e);
}

bool actor_set_mode(struct actor actor, const char *path, unsigned mode, struct err *e)
{
    return act(actor, (struct step){"chmod", path, .other = str_format("%o", mode)}, e);
}

bool actor_make_folders(struct actor actor, const char *folder, struct err *e)
{
    return fs_kind_followed(folder) == FS_FOLDER ||
           act(actor, (struct step){"mkdir", .path = folder}, e);
}

bool actor_remove(struct actor actor, const char *path, struct err *e)
{
    return fs_kind(path) == FS_MISSING || act(actor, (struct step){"remove", .path = path}, e);
}

bool actor_retire(struct actor actor, const char *folder, struct err *e)
{
    return fs_kind(folder) == FS_MISSING || act(actor, (struct step){"retire", .path = folder}, e);
}

bool actor_tidy(struct actor actor, const char *path, struct err *e)
{
    struct list stale = fs_stale_siblings(path);
    LIST_EACH (const char, sibling, &stale)
        if (!actor_remove(actor, sibling, e))
            return false;
    return true;
}

bool actor_remove_if_empty(struct actor actor, const char *folder, struct err *e)
{
    return fs_kind(folder) != FS_FOLDER || fs_list(folder).count ||
           act(actor, (struct step){"rmdir", .path = folder}, e);
}

bool actor_lend(struct actor actor, const char *folder, struct err *e)
{
    return act(actor, (struct step){"lend", folder, .other = str_format("%lu", sys_user())}, e);
}

bool actor_adopt(struct actor actor, const char *folder, const char *to, struct err *e)
{
    return act(actor, (struct step){"adopt", folder, .other = to}, e);
}

bool actor_refresh_libraries(struct actor actor, struct err *e)
{
    return act(actor, (struct step){"ldconfig", .path = "-"}, e);
}

bool actor_serve(const struct list *words, struct err *e)
{
    if (words->count != 3)
        return err_set(e, ERR_USAGE, ACTOR_COMMAND " is for ocl-setup's own use");
    struct step step = {words->items[0], words->items[1], words->items[2], .through_sudo = true};
    struct buf input = {0};
    char block[1 << 16];
    if (str_equal(step.name, "write"))
        for (size_t got; (got = fread(block, 1, sizeof block, stdin));)
            buf_add(&input, block, got);
    step.data = input.data;
    step.size = input.size;
    /* A caller that is killed leaves its input cut short. */
    bool whole = !str_equal(step.name, "write") || input.size == strtoull(step.other, NULL, 10);
    bool ok =
        whole ? perform(&step, e) : err_set(e, ERR_DISK, "the content of %s is cut off", step.path);
    buf_release(&input);
    return ok;
}
