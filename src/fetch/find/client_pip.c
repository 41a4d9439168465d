#include "fetch/find/client.h"

#include "base/path.h"
#include "fetch/find/wheel_index.h"
#include "os/fs.h"
#include "os/proc.h"
#include "os/sha256.h"
#include "os/sys.h"

#include <string.h>

static struct proc download_command(const struct client *pip, const struct target *target)
{
    struct proc proc = client_command(pip);
    proc_args(&proc, "download", "--no-deps", "--only-binary=:all:", "--no-input", "--no-cache-dir",
              "--disable-pip-version-check", "--dest", pip->folder, NULL);
    struct strings platforms = target_items(target->wheel_tags);
    LIST_EACH (const char, platform, &platforms)
        proc_args(&proc, "--platform", platform, NULL);
    list_add(&proc.env, "PIP_REQUIRE_VIRTUALENV=0");
    proc.folder = NULL; /* a version manager picks the Python by the current folder */
    return proc;
}

static bool pip_download(struct client *pip, const struct package_list *packages,
                         const struct target *target, struct err *e)
{
    struct proc proc = download_command(pip, target);
    /* pip keeps each download in a temporary folder until the last has ended. Put that folder where
     * we look for finished files. */
    struct strings temporary = str_split("TMPDIR TEMP TMP", " ");
    LIST_EACH (const char, name, &temporary)
        list_add(&proc.env, str_format("%s=%s", name, sys_native_path(pip->folder)));
    LIST_EACH (const struct package, package, packages) {
        proc_args(&proc, str_format("%s==%s", package->name, package->version), NULL);
        /* A package may have a wheel for each Python version, with the same files. Ask for the one
         * that is pinned. */
        const char *tag = strstr(package->file, "-cp3");
        if (tag)
            proc_args(&proc, "--python-version", str_slice(tag + 3, strcspn(tag + 3, "-")), NULL);
    }
    return client_run(pip, &proc, e);
}

/* pip checks each file against the index's digest, so hashing the download gives that digest. */
static bool pip_resolve(struct client *pip, const struct lookup *lookup,
                        struct package_list *packages, struct err *e)
{
    struct proc proc = download_command(pip, lookup->target);
    LIST_EACH (const char, seed, &lookup->seeds)
        proc_args(&proc, str_format("%s===%s", seed, lookup->version), NULL);
    if (!client_run(pip, &proc, e))
        return strstr(proc.log, "(from versions: ") && !strstr(proc.log, "(from versions: none");
    struct strings files = fs_list(pip->folder);
    LIST_EACH (const char, seed, &lookup->seeds) {
        LIST_EACH (const char, file, &files) {
            if (!str_starts(file, str_format("%s-", str_replace(seed, "-", "_"))) ||
                !wheel_fits(file, lookup->version, lookup->target))
                continue;
            const char *path = path_join(pip->folder, file);
            struct package *package = MEM_NEW(struct package);
            *package = (struct package){seed, lookup->version, .file = file, .size = fs_size(path)};
            if (!sha256_of_file(path, &package->sha256, e))
                return false;
            list_add(packages, package);
        }
    }
    return true;
}

/* pip lists what all its files and variables set, as SECTION.NAME='VALUE'. */
static bool pip_has_own_index(struct client *pip)
{
    struct strings keys = str_split("index-url extra-index-url no-index", " ");
    struct proc proc = client_command(pip);
    proc_args(&proc, "config", "list", NULL);
    proc.folder = NULL;
    client_run(pip, &proc, &(struct err){0});
    struct strings lines = str_split(proc.output, "\r\n");
    LIST_EACH (const char, line, &lines) {
        const char *name = strchr(str_before(line, "="), '.');
        if (name && str_listed(&keys, name + 1))
            return true;
    }
    return false;
}

bool client_find_pip(struct client *client)
{
    client->name = "pip";
    client->download = pip_download;
    client->resolve = pip_resolve;
    client->has_own_index = pip_has_own_index;
    const char *pip = proc_find("pip") ? proc_find("pip") : proc_find("pip3");
    if (pip) {
        list_add(&client->command, pip);
        return true;
    }
    struct proc python = {.timeout = 60};
    proc_args(&python, proc_find(sys_target()->python_command), "-m", "pip", NULL);
    list_extend(&client->command, &python.argv);
    proc_args(&python, "--version", NULL);
    return client->command.count && proc_run(&python, &(struct err){0}) && python.status == 0;
}
