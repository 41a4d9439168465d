#include "fetch/find/client.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/proc.h"

#include <stdlib.h>
#include <string.h>

static struct proc apt_command(const struct client *apt, const char *verb)
{
    struct proc proc = client_command(apt);
    proc_args(&proc, "-qq", "-o", "Acquire::ForceHash=SHA256", "-o", "APT::Sandbox::User=root",
              verb, NULL);
    list_add(&proc.env, "LC_ALL=C");
    return proc;
}

static bool apt_download(struct client *apt, const struct package_list *packages,
                         const struct target *target, struct err *e)
{
    (void)target;
    struct proc proc = apt_command(apt, "download");
    LIST_EACH (const struct package, package, packages)
        proc_args(&proc, str_format("%s=%s", package->name, package->version), NULL);
    return client_run(apt, &proc, e);
}

/* Reads the lines of --print-uris: 'URL' NAME_VERSION_ARCH.deb SIZE SHA256:DIGEST */
static void read_files(const char *output, struct package_list *packages)
{
    struct strings lines = str_split(output, "\n");
    LIST_EACH (const char, line, &lines) {
        struct strings words = str_split(line, " ");
        struct strings parts = str_split(words.count >= 3 ? words.items[1] : NULL, "_");
        if (*line != '\'' || parts.count != 3)
            continue;
        struct package *package = MEM_NEW(struct package);
        *package =
            (struct package){parts.items[0], str_replace(parts.items[1], "%3a", ":"),
                             .file = words.items[1], .size = strtoull(words.items[2], NULL, 10)};
        if (words.count > 3 && str_starts(words.items[3], "SHA256:"))
            package->sha256 = strchr(words.items[3], ':') + 1;
        list_add(packages, package);
    }
}

static bool ask(const struct client *apt, struct proc *proc, const struct strings *names,
                struct err *e)
{
    list_extend(&proc->argv, names);
    if (client_run(apt, proc, e))
        return true;
    return (strstr(proc->log, "Unable to locate package") ||
            strstr(proc->log, "has no installation candidate")) &&
           err_fix(e, "enable the package's apt component (`universe` on Ubuntu), check that "
                      "`apt-get update` works, use a newer distribution, or pass --from");
}

/* From here on apt works on fresh lists of our own, which needs no root. */
static bool apt_refresh(struct client *apt)
{
    const char *lists = path_join(apt->folder, "lists");
    struct err e = {0};
    if (apt->has_own_lists)
        return false;
    apt->has_own_lists = true;
    list_add(&apt->command, str_format("-oDir::State::Lists=%s", lists));
    list_add(&apt->command, str_format("-oDir::Cache=%s", apt->folder));
    struct proc update = apt_command(apt, "update");
    /* One dead third-party source fails the update; what we need may have arrived all the same. */
    if (!fs_make_folders(path_join(lists, "partial"), &e) || !client_run(apt, &update, &e))
        say_detail(apt->events, "%s", e.message);
    return true;
}

/* Makes apt resolve as if on a machine of that target with nothing installed. */
static void use_empty_state(struct client *apt, const struct target *target)
{
    list_add(&apt->command, str_format("-oAPT::Architecture=%s", target->apt_architecture));
    list_add(&apt->command, str_format("-oAPT::Architectures=%s", target->apt_architecture));
    list_add(&apt->command, "-oDir::State::status=/dev/null");
    apt_refresh(apt);
}

/* Lists the requested packages, and those of their libraries that the machine does not have
 * already. */
static bool list_files(const struct client *apt, const struct lookup *lookup,
                       struct package_list *packages, struct err *e)
{

    struct proc plan = apt_command(apt, "install"), files = apt_command(apt, "download");
    proc_args(&plan, "--simulate", "--no-install-recommends", NULL);
    proc_args(&files, "--print-uris", NULL);
    /* Run in an empty folder: apt does not list a file that is in its working folder already, as
     * one from an earlier download may be. */
    files.folder = path_join(apt->folder, "empty");
    if (!fs_make_folders(files.folder, e) || !ask(apt, &plan, &lookup->seeds, e))
        return false;
    struct strings names = {0}, lines = str_split(plan.output, "\n");
    LIST_EACH (const char, line, &lines) {
        struct strings words = str_split(line, " ");
        if (str_starts(line, "Inst ") && words.count > 1 &&
            str_glob_any(&lookup->names, words.items[1]))
            list_add(&names, words.items[1]);
    }
    LIST_EACH (const char, seed, &lookup->seeds)
        str_list_once(&names, seed);
    if (!ask(apt, &files, &names, e))
        return false;
    read_files(files.output, packages);
    return true;
}

/* A container's lists are often empty, and a runner's are as old as its image. */
static bool apt_resolve(struct client *apt, const struct lookup *lookup,
                        struct package_list *packages, struct err *e)
{
    if (lookup->elsewhere && !apt->has_own_lists)
        use_empty_state(apt, lookup->target);
    return list_files(apt, lookup, packages, e) ||
           (apt_refresh(apt) && list_files(apt, lookup, packages, e));
}

bool client_find_apt(struct client *client)
{
    client->name = "apt-get";
    client->download = apt_download;
    client->resolve = apt_resolve;
    client->refresh = apt_refresh;
    const char *program = proc_find("apt-get");
    if (program)
        list_add(&client->command, program);
    return program;
}
