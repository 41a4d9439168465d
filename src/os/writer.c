#include "os/writer.h"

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
    bool through_sudo; /* set in the process that sudo started */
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
    if (str_equal(name, "stage"))
        return fs_remove_tree(path, e) && fs_make_folders(path, e) &&
               (!step->through_sudo || fs_give_tree(path, strtoul(step->other, NULL, 10), e));
    if (str_equal(name, "publish"))
        return (!step->through_sudo || fs_give_tree(path, 0, e)) &&
               fs_replace_tree(path, step->other, e);
    if (str_equal(name, "update"))
        return (!step->through_sudo || fs_give_tree(path, 0, e)) &&
               fs_update_tree(path, step->other, e);
    if (str_equal(name, "ldconfig")) {
        struct proc ldconfig = {0};
        const char *found = proc_find("ldconfig");
        /* -X: rebuild the cache, and leave the links in other packages' folders alone. */
        proc_args(&ldconfig, found ? found : "/sbin/ldconfig", "-X", NULL);
        return run_checked(&ldconfig, e);
    }
    return err_set(e, ERR_USAGE, "unknown step '%s'", name);
}

static bool act(struct writer writer, struct step step, struct err *e)
{
    step.other = step.other ? step.other : "-";
    if (!writer.sudo)
        return perform(&step, e);
    struct proc sudo = {.input = step.data, .input_size = step.size};
    proc_args(&sudo, proc_find("sudo"), "-n", "--", sys_self(), WRITER_COMMAND, step.name,
              step.path, step.other, NULL);
    return run_checked(&sudo, e);
}

bool writer_sudo_works(void)
{
    struct proc sudo = {.timeout = 30};
    /* Test with this very program, since sudo's rules may allow only some commands. */
    proc_args(&sudo, proc_find("sudo"), "-n", "--", sys_self(), "--version", NULL);
    return sudo.argv.count && proc_run(&sudo, &(struct err){0}) && sudo.status == 0;
}

bool writer_write(struct writer writer, const char *path, const void *data, size_t size,
                  struct err *e)
{
    bool same = fs_kind(path) == FS_FILE && fs_has_content(path, data, size);
    return same ||
           act(writer,
               (struct step){"write", path, str_format("%zu", size), .data = data, .size = size},
               e);
}

bool writer_write_text(struct writer writer, const char *path, const char *text, struct err *e)
{
    return writer_write(writer, path, text, strlen(text), e);
}

bool writer_link(struct writer writer, const char *path, const char *target, struct err *e)
{
    return str_equal(fs_link_target(path), target) ||
           act(writer, (struct step){"link", path, .other = target}, e);
}

bool writer_copy(struct writer writer, const char *from, const char *path, struct err *e)
{
    return (fs_kind(path) == FS_FILE && fs_same_content(from, path)) ||
           act(writer, (struct step){"copy", path, .other = from}, e);
}

bool writer_rename(struct writer writer, const char *from, const char *to, struct err *e)
{
    return act(writer, (struct step){"rename", from, .other = to}, e);
}

bool writer_set_mode(struct writer writer, const char *path, unsigned mode, struct err *e)
{
    return act(writer, (struct step){"chmod", path, .other = str_format("%o", mode)}, e);
}

bool writer_make_folders(struct writer writer, const char *folder, struct err *e)
{
    return fs_kind_followed(folder) == FS_FOLDER ||
           act(writer, (struct step){"mkdir", .path = folder}, e);
}

bool writer_remove(struct writer writer, const char *path, struct err *e)
{
    return fs_kind(path) == FS_MISSING || act(writer, (struct step){"remove", .path = path}, e);
}

bool writer_retire(struct writer writer, const char *folder, struct err *e)
{
    return fs_kind(folder) == FS_MISSING || act(writer, (struct step){"retire", .path = folder}, e);
}

bool writer_tidy(struct writer writer, const char *path, struct err *e)
{
    struct strings stale = fs_stale_siblings(path);
    LIST_EACH (const char, sibling, &stale)
        if (!writer_remove(writer, sibling, e))
            return false;
    return true;
}

bool writer_remove_if_empty(struct writer writer, const char *folder, struct err *e)
{
    return fs_kind(folder) != FS_FOLDER || fs_list(folder).count ||
           act(writer, (struct step){"rmdir", .path = folder}, e);
}

bool writer_make_stage(struct writer writer, const char *folder, struct err *e)
{
    return act(writer, (struct step){"stage", folder, .other = str_format("%lu", sys_user())}, e);
}

bool writer_publish_stage(struct writer writer, const char *folder, const char *to, struct err *e)
{
    return act(writer, (struct step){"publish", folder, .other = to}, e);
}

bool writer_update_from_stage(struct writer writer, const char *folder, const char *to,
                              struct err *e)
{
    return act(writer, (struct step){"update", folder, .other = to}, e);
}

bool writer_refresh_libraries(struct writer writer, struct err *e)
{
    return act(writer, (struct step){"ldconfig", .path = "-"}, e);
}

bool writer_serve(const struct strings *words, struct err *e)
{
    if (words->count != 3)
        return err_set(e, ERR_USAGE, WRITER_COMMAND " is for ocl-setup's own use");
    struct step step = {words->items[0], words->items[1], words->items[2], .through_sudo = true};
    struct buf input = {0};
    char block[1 << 16];
    if (str_equal(step.name, "write"))
        for (size_t got; (got = fread(block, 1, sizeof block, stdin));)
            buf_add(&input, block, got);
    step.data = input.data;
    step.size = input.size;
    /* If the caller was killed, the input is incomplete, and must not be written. */
    bool whole = !str_equal(step.name, "write") || input.size == strtoull(step.other, NULL, 10);
    bool ok =
        whole ? perform(&step, e) : err_set(e, ERR_DISK, "the content of %s is cut off", step.path);
    buf_release(&input);
    return ok;
}
