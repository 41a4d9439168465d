#include "fetch/client.h"

#include "base/path.h"
#include "base/text.h"
#include "os/fs.h"
#include "os/interrupt.h"
#include "os/proc.h"

enum { SEARCH_DEPTH = 8 };

static const char *find_below(const char *folder, const char *file, int depth)
{
    const char *path = path_join(folder, file);
    if (fs_kind_followed(path) == FS_FILE)
        return path;
    /* conda also unpacks each package, into a folder that has an `info`. */
    if (!depth || fs_kind(path_join(folder, "info")) == FS_FOLDER)
        return NULL;
    struct strings names = fs_list(folder);
    LIST_EACH (const char, name, &names) {
        const char *below = path_join(folder, name);
        if (fs_kind(below) == FS_FOLDER && (path = find_below(below, file, depth - 1)))
            return path;
    }
    return NULL;
}

const char *client_file(const struct client *client, const char *file)
{
    return find_below(client->folder, file, SEARCH_DEPTH);
}

struct proc client_command(const struct client *client)
{
    struct proc proc = {.timeout = client->timeout, .split = true, .folder = client->folder};
    list_extend(&proc.argv, &client->command);
    return proc;
}

bool client_run(const struct client *client, struct proc *proc, struct err *e)
{
    say_detail(client->events, "running %s", str_join(&proc->argv, " "));
    if (!proc_run(proc, e)) {
        e->kind = interrupt_pending() ? e->kind : ERR_DOWNLOAD;
        proc->log = proc->output = "";
    } else if (proc->status == 0) {
        return true;
    } else {
        err_set(e, ERR_DOWNLOAD, "%s %s:\n%s", client->name,
                proc->timed_out ? "timed out"
                : proc->signal  ? "crashed"
                                : "failed",
                text_last_lines(*proc->log ? proc->log : proc->output, 4));
    }
    return err_fix(e, "repair %s's index settings, or pass --from URL or --from DIR", client->name);
}
