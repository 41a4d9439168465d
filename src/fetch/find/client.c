#include "fetch/find/client.h"

#include "base/path.h"
#include "base/text.h"
#include "os/fs.h"
#include "os/interrupt.h"
#include "os/proc.h"

enum { SEARCH_DEPTH = 8 };

static void find_below(const char *folder, int depth, struct strings *files)
{
    /* conda also unpacks each package, into a folder that has an `info`. */
    if (fs_kind(path_join(folder, "info")) == FS_FOLDER)
        return;
    struct strings names = fs_list(folder);
    LIST_EACH (const char, name, &names) {
        const char *path = path_join(folder, name);
        enum fs_kind kind = fs_kind(path);
        if (kind != FS_FOLDER)
            list_add(files, path);
        else if (depth && !str_listed(&names, str_format("%s.conda", name)))
            find_below(path, depth - 1, files);
    }
}

struct strings client_files(const struct client *client)
{
    struct strings files = {0};
    find_below(client->folder, SEARCH_DEPTH, &files);
    return files;
}

struct proc client_command(const struct client *client)
{
    struct proc proc = {
        .timeout = client->timeout, .split = true, .folder = client->folder, .stop = &client->stop};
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
